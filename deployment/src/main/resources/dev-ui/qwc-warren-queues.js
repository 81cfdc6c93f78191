import { LitElement, css, html } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { styleMap } from 'lit/directives/style-map.js';
import '@qomponent/qui-badge';
import '@vaadin/grid';
import { columnBodyRenderer } from '@vaadin/grid/lit.js';
import '@vaadin/text-field';
import './warren-place.js';
import './warren-status.js';
import { follow, idOf, live } from './warren-live.js';
import { STATES, look, number } from './warren-look.js';

/** The list of queues and exchanges, or the page of the one that the address names. */
class QwcWarrenQueues extends LitElement {
  static styles = [
    look,
    css`
      :host {
        box-sizing: border-box;
        height: 100%;
        padding: var(--lumo-space-s) var(--lumo-space-l);
        gap: var(--lumo-space-s);
      }
      vaadin-grid,
      warren-place {
        flex: 1;
      }
      a {
        color: var(--lumo-primary-text-color);
        text-decoration: none;
      }
    `,
  ];

  // The router sets the location, also when only its query changes.
  static properties = { location: { attribute: false }, _filter: { state: true } };

  constructor() {
    super();
    this._filter = '';
    follow(this);
  }

  render() {
    const id = new URLSearchParams(this.location?.search).get('place');
    const places = live.overview?.places ?? [];
    const place = places.find((it) => idOf(it.destination) === id);
    if (place) {
      return html`
        <warren-status><a href="queues">← All queues</a></warren-status>
        ${keyed(id, html`<warren-place .place=${place}></warren-place>`)}
      `;
    }
    return html`
      <warren-status>
        <vaadin-text-field
          theme="small"
          placeholder="Filter by name"
          accessible-name="Filter by name"
          clear-button-visible
          .value=${this._filter}
          @value-changed=${(event) => (this._filter = event.detail.value)}
        ></vaadin-text-field>
      </warren-status>
      ${places.length > 0 ? this._list(places) : ''}
    `;
  }

  _list(places) {
    const filter = this._filter.toLowerCase();
    const items = places.filter((it) => it.destination.name.toLowerCase().includes(filter));
    return html`<vaadin-grid theme="no-border" .items=${items}>
      <vaadin-grid-column
        header="Name"
        flex-grow="12"
        ${columnBodyRenderer(name, [])}
      ></vaadin-grid-column>
      ${[...STATES, { count: 'consumers', label: 'consumers' }].map(
        (state) =>
          html`<vaadin-grid-column
            header=${state.label[0].toUpperCase() + state.label.slice(1)}
            text-align="end"
            ${columnBodyRenderer((place) => count(place[state.count], state.colour), [])}
          ></vaadin-grid-column>`,
      )}
    </vaadin-grid>`;
  }
}

const name = (place) => html`
  <a href="queues?${new URLSearchParams({ place: idOf(place.destination) })}"
    >${place.destination.name}</a
  >
  ${place.type ? html`<qui-badge small><span>${place.type} exchange</span></qui-badge>` : ''}
  ${place.paused ? html`<qui-badge small level="warning"><span>paused</span></qui-badge>` : ''}
`;

const count = (value, colour) =>
  html`<span style=${styleMap({ color: value > 0 ? colour : 'var(--lumo-tertiary-text-color)' })}
    >${value < 0 ? '' : number(value)}</span
  >`;

customElements.define('qwc-warren-queues', QwcWarrenQueues);
