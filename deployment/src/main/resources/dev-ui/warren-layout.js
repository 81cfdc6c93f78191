import { injections } from 'build-time-data';
import { idOf } from './warren-live.js';

/** A picture of more would be slow and tell nothing. */
const MOST_PLACES = 60;

export const COLUMNS = [
  { title: 'Producers', height: 52, weight: 3 },
  { title: 'Exchanges', height: 62, weight: 2.6 },
  { title: 'Queues', height: 62, weight: 5.3 },
  { title: 'Handlers', height: 52, weight: 3.7 },
];
const [PRODUCERS, EXCHANGES, QUEUES, HANDLERS] = COLUMNS;
const ROW = 74;
const TOP = 30;
const GAP = 48;

/** An end with no method stands for each class that injects its channel. */
function codeNodes(ends, column, emitter) {
  return ends.flatMap((end) => {
    const owners = injections
      .filter((it) => it.channel === end.channel && it.emitter === emitter)
      .map((it) => it.owner);
    const titles = end.method ? [end.method] : [...new Set(owners.length ? owners : [end.channel])];
    return titles.map((title) => ({ column, title, note: end.channel, end }));
  });
}

function graphOf(overview) {
  const ends = [...overview.producers, ...overview.consumers];
  const own = new Set(ends.map((end) => idOf(end.destination)));
  const bound = new Set(overview.bindings.map((arrow) => idOf(arrow.to)));
  // Dead letters are counted on the queue that they died in.
  const places = overview.places
    .map((place) => ({ place, id: idOf(place.destination) }))
    .filter(({ id }) => own.has(id) || bound.has(id) || !id.endsWith('.dead'))
    .sort((a, b) => own.has(b.id) - own.has(a.id));
  const byId = new Map(
    places
      .slice(0, MOST_PLACES)
      .map(({ place, id }) => [
        id,
        { column: place.type ? EXCHANGES : QUEUES, title: place.destination.name, place },
      ]),
  );
  const at = (destination) => byId.get(idOf(destination));
  const drawn = (node) => at(node.end.destination);
  const producers = codeNodes(overview.producers, PRODUCERS, true).filter(drawn);
  const handlers = codeNodes(overview.consumers, HANDLERS, false).filter(drawn);
  const edges = [
    ...producers.map((node) => ({ from: node, to: drawn(node) })),
    ...handlers.map((node) => ({ from: drawn(node), to: node })),
  ];
  for (const arrow of overview.bindings) {
    const [from, to] = [at(arrow.from), at(arrow.to)];
    const same = edges.find((edge) => edge.from === from && edge.to === to);
    if (same) {
      same.label += `, ${arrow.label}`;
    } else if (from && to) {
      edges.push({ from, to, label: arrow.label });
    }
  }
  const nodes = [...producers, ...byId.values(), ...handlers];
  return { nodes, edges, leftOut: places.length - byId.size };
}

/** Each group of joined nodes gets a band of its own, so that no arrow crosses another group. */
function groupsOf(nodes, edges) {
  const unseen = new Set(nodes);
  const groups = [];
  for (const first of unseen) {
    const group = new Set([first]);
    for (const node of group) {
      unseen.delete(node);
      edges
        .filter((edge) => edge.from === node || edge.to === node)
        .forEach((edge) => group.add(edge.from).add(edge.to));
    }
    groups.push([...group]);
  }
  return groups;
}

/** Places the flow in a picture of that width. Nodes get `x`, `y` (their middle) and `width`. */
export function layOut(overview, width) {
  const { nodes, edges, leftOut } = graphOf(overview);
  const used = COLUMNS.filter((column) => nodes.some((node) => node.column === column));
  const unit = (width - GAP * (used.length - 1)) / used.reduce((sum, it) => sum + it.weight, 0);
  let x = 0;
  const columns = used.map((column) => {
    const placed = { column, x, width: unit * column.weight };
    x += placed.width + GAP;
    return placed;
  });
  let top = TOP;
  for (const group of groupsOf(nodes, edges)) {
    const stacks = columns.map(({ column }) => group.filter((node) => node.column === column));
    const height = ROW * Math.max(...stacks.map((stack) => stack.length));
    stacks.forEach((stack, index) =>
      stack.forEach((node, row) => {
        node.x = columns[index].x;
        node.width = columns[index].width;
        node.y = top + (height * (row + 0.5)) / stack.length;
      }),
    );
    top += height + 8;
  }
  return { columns, nodes, edges, leftOut, height: top };
}
