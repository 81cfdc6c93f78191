import { LitElement, css, html } from 'lit';
import '@vaadin/button';
import '@vaadin/icon';
import '@vaadin/progress-bar';
import '@vaadin/text-field';
import { act, follow, live } from './warren-live.js';
import { button, instant, look, span } from './warren-look.js';

/** The line at the top of each page: the back end, and the clock with the means to move it. */
class WarrenStatus extends LitElement {
  static styles = [
    look,
    css`
      vaadin-text-field {
        width: 6em;
      }
      .ahead {
        color: var(--lumo-warning-text-color);
      }
    `,
  ];

  static properties = { _by: { state: true } };

  constructor() {
    super();
    this._by = '30m';
    follow(this);
  }

  render() {
    const { overview, problem } = live;
    if (problem) {
      return html`<div class="problem">${problem}</div>`;
    }
    if (!overview) {
      return html`<vaadin-progress-bar indeterminate></vaadin-progress-bar>`;
    }
    if (overview.places.length === 0) {
      return html`<div class="muted">
        No queue yet. Add an <code>@Incoming</code> method or an emitter, and its channel shows
        here.
      </div>`;
    }
    if (!overview.embedded) {
      return html`<div class="row">
        <slot></slot><span class="spacer"></span
        ><span class="muted"
          >On RabbitMQ, which cannot list messages, count delayed ones or move its clock</span
        >
      </div>`;
    }
    const ahead = overview.now - Date.now();
    return html`<div class="row">
      <slot></slot>
      <span class="spacer"></span>
      <span class="muted">
        Warren's clock: ${instant(overview.now)}
        ${ahead > 5000 ? html`<span class="ahead">(${span(ahead)} ahead)</span>` : ''}
      </span>
      <vaadin-text-field
        theme="small"
        accessible-name="Advance by"
        .value=${this._by}
        @value-changed=${(event) => (this._by = event.detail.value)}
      ></vaadin-text-field>
      ${button('Advance clock', 'forward', () => this._advance(this._by))}
    </div>`;
  }

  _advance(by) {
    act('advanceClock', { by }, () => `Moved the clock ${by} forward`);
  }
}

customElements.define('warren-status', WarrenStatus);
