import { LitElement, css, html } from 'lit';
import '@vaadin/button';
import '@vaadin/grid';
import { columnBodyRenderer, gridRowDetailsRenderer } from '@vaadin/grid/lit.js';
import { call, follow, live } from './warren-live.js';
import { button, instant, look, number, relative } from './warren-look.js';

/** The first messages of a place in one state. Its buttons fire `run-now`, `redrive` and `remove`. */
class WarrenMessages extends LitElement {
  static styles = [
    look,
    css`
      :host {
        gap: var(--lumo-space-xs);
      }
      vaadin-grid {
        font-size: var(--lumo-font-size-s);
      }
      .payload,
      dd {
        font-family: monospace;
      }
      .payload {
        cursor: pointer;
      }
      dl {
        display: grid;
        grid-template-columns: max-content 1fr;
        gap: 2px var(--lumo-space-m);
        margin: 0 0 var(--lumo-space-s);
      }
      dd {
        max-height: 16em;
        margin: 0;
        overflow: auto;
        overflow-wrap: anywhere;
        white-space: pre-wrap;
      }
    `,
  ];

  static properties = {
    destination: { attribute: false },
    state: {},
    total: { type: Number },
    _rows: { state: true },
    _problem: { state: true },
    _openId: { state: true },
  };

  constructor() {
    super();
    follow(this);
  }

  firstUpdated() {
    this.refreshed();
  }

  async refreshed() {
    try {
      this._rows = await call('messages', { ...this.destination, state: this.state });
      this._problem = null;
    } catch (error) {
      this._problem = error.message;
    }
  }

  render() {
    const rows = this._rows;
    if (this._problem || !rows?.length) {
      return html`<div class="muted">${this._problem ?? (rows ? 'No messages.' : '')}</div>`;
    }
    const dead = this.state === 'DEAD';
    const column = (header, width, grow, cell) =>
      html`<vaadin-grid-column
        header=${header}
        width=${width}
        flex-grow=${grow}
        ${columnBodyRenderer(cell, [])}
      ></vaadin-grid-column>`;
    return html`
      <vaadin-grid
        theme="no-border compact"
        all-rows-visible
        item-id-path="id"
        .items=${rows}
        .detailsOpenedItems=${rows.filter((row) => row.id === this._openId)}
        @active-item-changed=${(event) => (this._openId = event.detail.value?.id)}
        ${gridRowDetailsRenderer(details, [])}
      >
        ${column('Payload', '12em', 3, (row) => html`<div class="payload line">${row.payload}</div>`)}
        ${column('Key', '6em', 1, (row) => html`${row.key}`)}
        ${column(dead ? 'Died' : 'Due', '8.5em', 0, (row) => relative(dead ? row.diedAt : row.dueAt, live.overview.now))}
        ${column('Attempts', '6.5em', 0, (row) => html`${row.attempts}`)}
        ${column('Last failure', '12em', 3, (row) => html`<div class="problem line" title=${failure(row)}>${gist(row)}</div>`)}
        ${column('', '14em', 0, (row) => this._buttons(row))}
      </vaadin-grid>
      ${
        this.total > rows.length
          ? html`<div class="muted">The first ${rows.length} of ${number(this.total)}.</div>`
          : ''
      }
    `;
  }

  _buttons(row) {
    const firing = (label, icon, name, theme = '') =>
      button(
        label,
        icon,
        () => this.dispatchEvent(new CustomEvent(name, { detail: row })),
        `tertiary ${theme}`,
      );
    const cancel = firing('Cancel', 'xmark', 'remove', 'error');
    return {
      READY: cancel,
      DELAYED: html`${firing('Run now', 'play', 'run-now')} ${cancel}`,
      IN_FLIGHT: html``,
      DEAD: html`${firing('Redrive', 'rotate-left', 'redrive')}
      ${firing('Delete', 'xmark', 'remove', 'error')}`,
    }[this.state];
  }
}

const failure = (row) => [row.reason, row.lastFailure].filter(Boolean).join(': ');

/** The exception's message says more than its class, which would fill the cell. */
const gist = (row) => row.lastFailure.replace(/^(\w+\.)+[\w$]+: /, '') || row.reason;

function details(row) {
  const facts = [
    [row.binary ? 'Payload (hex)' : 'Payload', row.payload + (row.cut ? '…' : '')],
    ['Id', row.id],
    ['Type', `${row.contentType || 'none'}, ${number(row.bytes)} bytes`],
    ['Sent', instant(row.sentAt)],
    ['Due', instant(row.dueAt)],
    [
      'Headers',
      Object.entries(row.headers)
        .map((header) => header.join(': '))
        .join('\n'),
    ],
    ['Last failure', failure(row)],
  ];
  return html`<dl>
    ${facts
      .filter(([, text]) => text)
      .map(
        ([label, text]) =>
          html`<dt class="muted">${label}</dt>
            <dd>${text}</dd>`,
      )}
  </dl>`;
}

customElements.define('warren-messages', WarrenMessages);
