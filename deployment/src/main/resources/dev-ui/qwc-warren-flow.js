import { LitElement, css, html, svg } from 'lit';
import { styleMap } from 'lit/directives/style-map.js';
import './warren-status.js';
import { layOut } from './warren-layout.js';
import { follow, idOf, live } from './warren-live.js';
import { look, number, statesOf } from './warren-look.js';

/** The picture: from producers through exchanges and queues to handlers, with live counts. */
class QwcWarrenFlow extends LitElement {
  static styles = [
    look,
    css`
      :host {
        padding: var(--lumo-space-s) var(--lumo-space-l);
      }
      .picture {
        position: relative;
      }
      .picture > * {
        position: absolute;
        box-sizing: border-box;
      }
      svg {
        width: 100%;
        height: 100%;
        overflow: visible;
      }
      path {
        fill: none;
        stroke: var(--lumo-contrast-30pct);
        stroke-width: 1.5;
      }
      path.busy {
        stroke: var(--lumo-primary-color);
        stroke-width: 2.5;
        stroke-dasharray: 6 4;
        animation: flow 0.5s linear infinite;
      }
      @keyframes flow {
        to {
          stroke-dashoffset: -10;
        }
      }
      @media (prefers-reduced-motion) {
        path.busy {
          animation: none;
        }
      }
      polygon {
        fill: var(--lumo-contrast-50pct);
      }
      .heading,
      .binding,
      .note,
      .counts {
        color: var(--lumo-secondary-text-color);
        font-size: var(--lumo-font-size-xs);
      }
      .heading {
        letter-spacing: 0.08em;
        text-transform: uppercase;
      }
      .binding {
        max-width: 90px;
        padding: 0 4px;
        transform: translate(-50%, -50%);
        border-radius: 4px;
        background: var(--lumo-base-color);
      }
      .node {
        display: flex;
        flex-direction: column;
        justify-content: center;
        padding: 0 12px;
        transform: translateY(-50%);
        border: 1px solid var(--lumo-contrast-10pct);
        border-radius: 8px;
        background: linear-gradient(var(--lumo-contrast-5pct) 0 0), var(--lumo-base-color);
        color: inherit;
        font-size: var(--lumo-font-size-s);
        line-height: 1.45;
        text-decoration: none;
      }
      a.node {
        border: 1.5px solid var(--lumo-primary-color-50pct);
        background: linear-gradient(var(--lumo-primary-color-10pct) 0 0), var(--lumo-base-color);
      }
      a.node:hover {
        border-color: var(--lumo-primary-color);
      }
      a.node .title {
        font-weight: 600;
      }
      .node.exchange {
        padding: 0 20px;
        border-radius: 31px;
      }
      .node.paused {
        border-style: dashed;
      }
      .counts span {
        margin-right: 10px;
      }
    `,
  ];

  constructor() {
    super();
    follow(this);
    new ResizeObserver(() => this.requestUpdate()).observe(this);
  }

  render() {
    return html`<warren-status></warren-status>${live.overview ? this._picture() : ''}`;
  }

  _picture() {
    const width = Math.min(1500, Math.max(760, this.clientWidth - 48));
    const { columns, nodes, edges, leftOut, height } = layOut(live.overview, width);
    return html`
      <div class="picture" style=${styleMap({ height: `${height}px` })}>
        <svg aria-hidden="true">${edges.map((edge) => arrow(edge, isBusy(edge, edges)))}</svg>
        ${columns.map(
          ({ column, x }) =>
            html`<div class="heading" style=${styleMap({ left: `${x}px` })}>${column.title}</div>`,
        )}
        ${nodes.map(box)} ${edges.filter((edge) => edge.label).map(bindingLabel)}
      </div>
      ${leftOut > 0 ? html`<div class="muted">${number(leftOut)} more are listed under Queues.</div>` : ''}
    `;
  }
}

function rose(node, ...counters) {
  const [before, last] = live.history.get(idOf(node.place.destination))?.slice(-2) ?? [];
  return last !== undefined && counters.some((counter) => last[counter] > before[counter]);
}

/** Only queues have totals, so an exchange is busy when one of its queues is. */
function isBusy({ from, to }, edges) {
  if (!to.place) {
    return rose(from, 'acked', 'retried', 'deadLettered');
  }
  const queues = to.place.type ? edges.filter((it) => it.from === to).map((it) => it.to) : [to];
  return queues.some((queue) => queue.place && rose(queue, 'sent'));
}

function arrow({ from, to }, busy) {
  const [x1, x2] = [from.x + from.width, to.x - 7];
  const bend = Math.max(x1 + 24, x2 - 28);
  return svg`
    <path class=${busy ? 'busy' : ''}
      d="M${x1} ${from.y} H${bend - 24} C${bend} ${from.y} ${x2 - 24} ${to.y} ${x2} ${to.y}"/>
    <polygon points="${x2},${to.y - 4} ${to.x},${to.y} ${x2},${to.y + 4}"/>`;
}

function bindingLabel({ from, to, label }) {
  const at = { left: `${(from.x + from.width + to.x) / 2}px`, top: `${(from.y + to.y) / 2}px` };
  return html`<div class="binding line" title=${label} style=${styleMap(at)}>${label}</div>`;
}

function box({ x, y, width, column, title, note, place }) {
  const style = styleMap({
    left: `${x}px`,
    top: `${y}px`,
    width: `${width}px`,
    height: `${column.height}px`,
  });
  if (!place) {
    return html`<div class="node" style=${style} title=${title}>
      <div class="title line">${title}</div>
      <div class="note line">${note}</div>
    </div>`;
  }
  const shown = statesOf(place).filter(({ count }) => !place.type || place[count] > 0);
  return html`<a
    class="node ${place.type ? 'exchange' : ''} ${place.paused ? 'paused' : ''}"
    style=${style}
    title=${title}
    href="queues?${new URLSearchParams({ place: idOf(place.destination) })}"
  >
    <div class="title line">
      ${title} ${place.paused ? html`<span class="note">paused</span>` : ''}
    </div>
    <div class="counts line">
      ${place.type ? html`<span>${place.type}</span>` : ''}
      ${shown.map(
        ({ count, label, colour }) =>
          html`<span style=${styleMap(place[count] > 0 ? { color: colour, fontWeight: 600 } : {})}
            >${number(place[count])} ${label}</span
          >`,
      )}
    </div>
  </a>`;
}

customElements.define('qwc-warren-flow', QwcWarrenFlow);
