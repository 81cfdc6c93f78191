import { css, html } from 'lit';

/** The states of a message, with each one's count in a place and its colour. */
export const STATES = [
  { state: 'READY', count: 'ready', label: 'ready', colour: 'var(--lumo-primary-text-color)' },
  {
    state: 'DELAYED',
    count: 'delayed',
    label: 'delayed',
    colour: 'var(--lumo-warning-text-color)',
  },
  {
    state: 'IN_FLIGHT',
    count: 'inFlight',
    label: 'in flight',
    colour: 'var(--lumo-success-text-color)',
  },
  { state: 'DEAD', count: 'dead', label: 'dead', colour: 'var(--lumo-error-text-color)' },
];

export const isQueue = (place) => place.destination.kind === 'QUEUE';

/** Leaves out what the back end cannot count, and what an exchange has only while it is paused. */
export const statesOf = (place) =>
  STATES.filter(({ state, count }) =>
    isQueue(place) || state === 'DELAYED' || state === 'DEAD'
      ? place[count] >= 0
      : place[count] > 0,
  );

export const number = (count) => count.toLocaleString('en');

export const messages = (count) => `${number(count)} message${count === 1 ? '' : 's'}`;

const UNITS = [
  ['d', 86400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
];

/** In its two largest units, such as `29m 58s`. */
export function span(millis) {
  const seconds = Math.round(Math.abs(millis) / 1000);
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  if (first < 0) {
    return '0s';
  }
  const [[unit, size], [nextUnit, nextSize] = ['', 1]] = UNITS.slice(first);
  const rest = Math.floor((seconds % size) / nextSize);
  return `${Math.floor(seconds / size)}${unit}${rest ? ` ${rest}${nextUnit}` : ''}`;
}

export const instant = (millis) =>
  new Date(millis).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function relative(millis, now) {
  const text = millis > now ? `in ${span(millis - now)}` : `${span(now - millis)} ago`;
  return html`<span title=${instant(millis)}>${text}</span>`;
}

export const icon = (name) =>
  html`<vaadin-icon slot="prefix" icon="font-awesome-solid:${name}"></vaadin-icon>`;

export const button = (label, iconName, onClick, theme = '') =>
  html`<vaadin-button theme="small ${theme}" @click=${onClick}
    >${icon(iconName)}${label}</vaadin-button
  >`;

export const look = css`
  :host {
    display: flex;
    flex-direction: column;
    gap: var(--lumo-space-m);
    min-width: 0;
  }
  .row {
    display: flex;
    align-items: center;
    flex-wrap: wrap;
    gap: var(--lumo-space-s);
  }
  .spacer {
    flex: 1;
  }
  .muted {
    color: var(--lumo-secondary-text-color);
    font-size: var(--lumo-font-size-s);
  }
  .problem {
    color: var(--lumo-error-text-color);
  }
  .line {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  vaadin-button vaadin-icon {
    width: 1em;
    height: 1em;
    padding: 0;
    margin-right: 0.3em;
  }
`;
