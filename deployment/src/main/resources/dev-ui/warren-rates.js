import { EchartsAbstractCanvas } from '../echarts/echarts-abstract-canvas.js';
import { HISTORY } from './warren-live.js';

const RATES = [
  ['sent', 'Sent', '--lumo-primary-text-color'],
  ['acked', 'Acked', '--lumo-success-text-color'],
  ['retried', 'Retried', '--lumo-warning-text-color'],
  ['deadLettered', 'Dead-lettered', '--lumo-error-text-color'],
];

/** A queue's rates. */
class WarrenRates extends EchartsAbstractCanvas {
  static properties = { samples: { attribute: false } };

  getOption() {
    const colour = (name) => getComputedStyle(this).getPropertyValue(name);
    const text = { color: colour('--lumo-secondary-text-color') };
    const line = ([counter, name, variable], index) => ({
      name,
      data: this._rate(counter),
      // Where lines overlap, as at zero, the red one should not be what shows.
      z: 10 - index,
      type: 'line',
      showSymbol: false,
      color: colour(variable),
      areaStyle: { opacity: 0.08 },
    });
    const now = this.samples.at(-1)?.at ?? Date.now();
    return {
      animation: false,
      grid: { left: 50, right: 10, top: 32, bottom: 22 },
      legend: { top: 0, right: 0, icon: 'circle', itemWidth: 10, textStyle: text },
      tooltip: { trigger: 'axis', valueFormatter: (value) => value.toFixed(1) },
      xAxis: { type: 'time', min: now - HISTORY * 1000, max: now, splitNumber: 4, axisLabel: text },
      yAxis: {
        name: 'a second',
        nameTextStyle: text,
        minInterval: 1,
        splitNumber: 2,
        axisLabel: text,
        splitLine: { lineStyle: { color: colour('--lumo-contrast-10pct') } },
      },
      series: RATES.map(line),
    };
  }

  /** Totals start again at a reload, which would read as a rate below zero. */
  _rate(counter) {
    return this.samples.slice(1).map((sample, index) => {
      const before = this.samples[index];
      const rise = Math.max(0, sample[counter] - before[counter]);
      return [sample.at, (1000 * rise) / (sample.at - before.at)];
    });
  }
}

customElements.define('warren-rates', WarrenRates);
