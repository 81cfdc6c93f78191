import { LitElement, css, html } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { styleMap } from 'lit/directives/style-map.js';
import '@qomponent/qui-badge';
import '@vaadin/button';
import '@vaadin/confirm-dialog';
import '@vaadin/dialog';
import { dialogRenderer } from '@vaadin/dialog/lit.js';
import './warren-messages.js';
import './warren-rates.js';
import './warren-send.js';
import { act, idOf, live } from './warren-live.js';
import { button, isQueue, look, messages, number, statesOf } from './warren-look.js';

const GONE = 'That message has moved on';

/** The page of one queue or exchange. */
class WarrenPlace extends LitElement {
  static styles = [
    look,
    css`
      :host {
        gap: var(--lumo-space-s);
      }
      h2 {
        margin: 0;
        font-size: var(--lumo-font-size-xl);
        overflow-wrap: anywhere;
      }
      warren-rates {
        flex: none;
        height: 160px;
        margin-bottom: -16px;
      }
      .tile {
        min-width: 9em;
        padding: 8px 16px;
        border: 1.5px solid var(--lumo-contrast-10pct);
        border-radius: 8px;
        background: none;
        color: var(--lumo-secondary-text-color);
        font: inherit;
        text-align: left;
        cursor: pointer;
      }
      .tile[aria-selected='true'] {
        border-color: var(--lumo-primary-color);
        background: var(--lumo-primary-color-10pct);
      }
      .tile b {
        margin-right: 6px;
        font-size: var(--lumo-font-size-xl);
      }
    `,
  ];

  static properties = {
    place: { attribute: false },
    _state: { state: true },
    _sending: { state: true },
    _question: { state: true },
  };

  willUpdate() {
    this._state ??= statesOf(this.place).find(({ count }) => this.place[count] > 0)?.state;
    this._state ??= isQueue(this.place) ? 'READY' : 'DELAYED';
  }

  render() {
    const { place } = this;
    const { embedded } = live.overview;
    const states = statesOf(place);
    const shown = states.find(({ state }) => state === this._state) ?? states[0];
    return html`
      <div class="row">
        <h2>${place.destination.name}</h2>
        <span class="muted"
          >${place.type ? `${place.type} exchange` : consumers(place.consumers)}</span
        >
        ${place.paused ? html`<qui-badge level="warning"><span>paused</span></qui-badge>` : ''}
        <span class="spacer"></span>
        ${embedded ? this._pauseButton() : ''}
        ${button('Send a message', 'paper-plane', () => (this._sending = true), 'primary')}
      </div>
      ${
        place.totals
          ? html`<warren-rates
              .samples=${live.history.get(idOf(place.destination)) ?? []}
            ></warren-rates>`
          : ''
      }
      <div class="row">
        <div class="row" role="tablist">${states.map((state) => this._tile(state, shown))}</div>
        <span class="spacer"></span>
        ${shown && place[shown.count] > 0 ? this._bulkButtons(shown) : ''}
      </div>
      ${embedded ? keyed(shown.state, this._messages(shown)) : ''} ${this._dialogs()}
    `;
  }

  _tile({ state, count, label, colour }, shown) {
    const value = this.place[count];
    return html`<button
      class="tile"
      role="tab"
      aria-selected=${state === shown.state}
      @click=${() => (this._state = state)}
    >
      <b style=${styleMap(value > 0 ? { color: colour } : {})}>${number(value)}</b> ${label}
    </button>`;
  }

  _pauseButton() {
    const paused = !this.place.paused;
    return button(paused ? 'Pause' : 'Resume', paused ? 'pause' : 'play', () =>
      this._act('setPaused', { paused }, () => (paused ? 'Paused' : 'Resumed')),
    );
  }

  _bulkButtons({ state, label }) {
    const redrive = () => this._act('redriveAll', {}, (count) => `Redrove ${messages(count)}`);
    const purge = () =>
      this._ask(
        'Purge',
        `Remove every ${label} message of ${this.place.destination.name} for good?`,
        () => this._act('purge', { state }, (count) => `Purged ${messages(count)}`),
      );
    return html`
      ${state === 'DEAD' ? button('Redrive all', 'rotate-left', redrive) : ''}
      ${button(`Purge ${label}`, 'trash', purge, 'error')}
    `;
  }

  _messages({ state, count }) {
    const change = (method, { id }, done, more) =>
      this._act(method, { id, ...more }, (changed) => (changed ? done : GONE));
    return html`<warren-messages
      .destination=${this.place.destination}
      .state=${state}
      .total=${this.place[count]}
      @run-now=${({ detail }) => change('runNow', detail, 'The message is due')}
      @redrive=${({ detail }) => change('redrive', detail, 'Redrove the message')}
      @remove=${({ detail }) =>
        this._ask('Remove', `Remove “${detail.payload.slice(0, 80)}” for good?`, () =>
          change('remove', detail, 'Removed the message', { state }),
        )}
    ></warren-messages>`;
  }

  _dialogs() {
    const sent = ({ detail }) => {
      this._sending = false;
      this._state = detail.delayed ? 'DELAYED' : this._state;
    };
    return html`
      <vaadin-dialog
        header-title="Send to ${this.place.destination.name}"
        .opened=${this._sending}
        @opened-changed=${(event) => (this._sending = event.detail.value)}
        ${dialogRenderer(() => html`<warren-send .place=${this.place} @sent=${sent}></warren-send>`, [])}
      ></vaadin-dialog>
      <vaadin-confirm-dialog
        header="Are you sure?"
        confirm-theme="error primary"
        cancel-button-visible
        cancel-text="Keep"
        .confirmText=${this._question?.verb ?? ''}
        .message=${this._question?.text ?? ''}
        .opened=${Boolean(this._question)}
        @confirm=${() => this._answer(true)}
        @cancel=${() => this._answer(false)}
      ></vaadin-confirm-dialog>
    `;
  }

  _ask(verb, text, action) {
    this._question = { verb, text, action };
  }

  _answer(yes) {
    const { action } = this._question;
    this._question = null;
    if (yes) {
      action();
    }
  }

  _act(method, params, describe) {
    return act(method, { ...this.place.destination, ...params }, describe);
  }
}

const consumers = (count) => `queue with ${count} consumer${count === 1 ? '' : 's'}`;

customElements.define('warren-place', WarrenPlace);
