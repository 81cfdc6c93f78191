import { LitElement, css, html } from 'lit';
import '@vaadin/button';
import '@vaadin/text-area';
import '@vaadin/text-field';
import { call, live, refresh, tell } from './warren-live.js';
import { button, isQueue, look } from './warren-look.js';

/** The form for a new message. It fires `sent`, and stays filled in if the send is refused. */
class WarrenSend extends LitElement {
  static styles = [
    look,
    css`
      :host {
        width: 560px;
        max-width: 100%;
        gap: var(--lumo-space-s);
      }
      vaadin-text-area {
        width: 100%;
        max-height: 40vh;
      }
      textarea {
        font-family: monospace;
      }
      .fields {
        align-items: start;
        flex-wrap: nowrap;
      }
      vaadin-text-field {
        flex: 1;
        min-width: 0;
      }
    `,
  ];

  static properties = { place: { attribute: false }, _refusal: { state: true } };

  render() {
    return html`
      <vaadin-text-area
        id="payload"
        label="Payload"
        min-rows="4"
        helper-text="Sent as typed: text for a handler of String, and else JSON"
      ></vaadin-text-area>
      <div class="row fields">
        <vaadin-text-field
          id="delay"
          label="Delay"
          helper-text="Such as 30s, 15m or 2h"
        ></vaadin-text-field>
        ${live.overview.embedded ? html`<vaadin-text-field id="key" label="Key"></vaadin-text-field>` : ''}
        ${isQueue(this.place) ? '' : html`<vaadin-text-field id="routingKey" label="Routing key"></vaadin-text-field>`}
      </div>
      <div class="problem" role="alert">${this._refusal}</div>
      <div class="row">
        <span class="spacer"></span>${button('Send', 'paper-plane', () => this._send(), 'primary')}
      </div>
    `;
  }

  async _send() {
    const [payload, delay, key, routingKey] = ['payload', 'delay', 'key', 'routingKey'].map(
      (id) => this.renderRoot.getElementById(id)?.value ?? '',
    );
    const contentType = /^\s*[{[]/.test(payload) ? 'application/json' : 'text/plain';
    const message = { payload, contentType, delay, key, routingKey };
    try {
      tell(`Sent ${await call('send', { ...this.place.destination, ...message })}`, 'contrast');
      this._refusal = '';
      this.dispatchEvent(new CustomEvent('sent', { detail: { delayed: delay.trim() !== '' } }));
      await refresh();
    } catch (error) {
      this._refusal = error.message;
    }
  }
}

customElements.define('warren-send', WarrenSend);
