// Drives the Dev UI of the example shop in headless Chromium. .ci/dev-ui starts the shop and runs it.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { chromium } from 'playwright-core';

const { SHOP_URL: shop, CHROMIUM: executablePath, SCREENSHOTS: screenshots } = process.env;
const MARKUP = '<script>window.ran = true</script><img src=x onerror="window.ran = true">';

let browser;
let page;
const pageErrors = [];

before(async () => {
  browser = await chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost',
    ],
  });
  page = await browser.newPage({ viewport: { width: 1360, height: 680 }, locale: 'en-US' });
  page.setDefaultTimeout(60_000);
  page.on('pageerror', (error) => error.stack.includes('warren') && pageErrors.push(error.stack));
});

after(() => browser.close());

const press = (name) => page.getByRole('button', { name, exact: true }).first().click();
const tile = (name) => page.getByRole('tab', { name, exact: true });
const see = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
const order = async (id, method) => (await fetch(`${shop}/orders/${id}`, { method })).text();

async function open(place) {
  await page.getByRole('tab', { name: 'Flow' }).click();
  await page.locator(`a.node[title="${place}"]`).click();
  await page.getByRole('heading', { name: place }).waitFor();
}

async function send(fields) {
  await press('Send a message');
  for (const [label, text] of Object.entries(fields)) {
    await page.locator('warren-send').getByLabel(label, { exact: true }).fill(text);
  }
  await press('Send');
}

async function orderSays(id, text) {
  for (let tries = 0; tries < 300 && !(await order(id)).includes(text); tries++) {
    await page.waitForTimeout(100);
  }
  assert.match(await order(id), new RegExp(text));
}

async function photograph(name) {
  for (const colorScheme of screenshots ? ['dark', 'light'] : []) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(1200);
    await page.locator('vaadin-notification-card').last().waitFor({ state: 'detached' });
    await page.screenshot({ path: `${screenshots}/${name}-${colorScheme}.png` });
  }
}

test('the flow joins producers to handlers, with live counts', async () => {
  await page.goto(`${shop}/q/dev-ui/quarkus-warren/flow`);
  await see('OrderEvents.accounting');
  await see('fanout');
  await see('Packers.slow');

  await order('1', 'POST');

  await page.locator('a.node[title="order-timeouts"]').getByText('1 delayed').waitFor();
  await page.locator('a.node[title="mail"]').getByText('1 dead').waitFor();
  await photograph('flow');
});

test('a dead letter shows its failure, and is handled once redriven', async () => {
  await open('mail');
  await see('The mail server is busy');
  await photograph('dead');

  await press('Redrive');

  await tile('0 dead').waitFor();
  await orderSays('1', 'confirmation mail sent');
});

test('a delayed message waits, and is handled when the clock is moved', async () => {
  await open('packing');
  await send({ Payload: '1', Delay: 'soon' });
  await see("'soon' is no duration");
  await photograph('send');
  await page.getByLabel('Delay', { exact: true }).fill('20m');
  await press('Send');
  await tile('1 delayed').waitFor();
  await see(/in (19|20)m/);
  assert.doesNotMatch(await order('1'), /packed/);

  await page.getByLabel('Advance by').fill('20m');
  await press('Advance clock');

  await tile('0 delayed').waitFor();
  await orderSays('1', 'packed by');
});

test('a delayed message can be run at once', async () => {
  await open('order-timeouts');

  await press('Run now');

  await orderSays('1', 'is CLOSED');
});

test('markup in a payload, a key or a refusal stays text', async () => {
  await open('order-timeouts');
  await send({ Payload: MARKUP, Key: MARKUP, Delay: '1h' });
  await page.locator('.payload').getByText(MARKUP, { exact: true }).click();
  await page.locator('dd').getByText(MARKUP, { exact: true }).waitFor();
  await page.getByLabel('Advance by').fill(MARKUP);
  await press('Advance clock');
  await see(`'${MARKUP}' is no duration`);
  await photograph('delayed');

  assert.equal(await page.locator('img[src="x"]').count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test('cancel and purge ask first', async () => {
  await press('Cancel');
  await press('Keep');
  await press('Purge delayed');
  await press('Keep');
  await send({ Payload: 'second', Key: '', Delay: '2h' });
  await tile('2 delayed').waitFor();
  await see('second');

  await press('Cancel');
  await press('Remove');
  await tile('1 delayed').waitFor();
  await press('Purge delayed');
  await press('Purge');
  await tile('0 delayed').waitFor();
});

test('a paused queue keeps its messages until it is resumed', async () => {
  await page.getByRole('link', { name: 'All queues' }).click();
  await page.getByRole('link', { name: 'mail.dead' }).waitFor();
  await photograph('queues');
  await page.getByRole('link', { name: 'packing' }).click();
  await press('Pause');
  await page.getByRole('button', { name: 'Resume' }).waitFor();
  await send({ Payload: '1' });
  await tile('1 ready').waitFor();

  await press('Resume');

  await tile('0 ready').waitFor();
});

test("markup in a queue's name stays text, in the question before a purge too", async () => {
  // No page makes a queue, but their call to send does.
  await page.evaluate(async (name) => {
    const { JsonRpc } = await import('jsonrpc');
    const message = { payload: 'x', contentType: 'text/plain', delay: '', key: '', routingKey: '' };
    await new JsonRpc('quarkus-warren').send({ kind: 'QUEUE', name, ...message });
  }, MARKUP);

  await page.getByRole('link', { name: 'All queues' }).click();
  await page.getByRole('link', { name: MARKUP }).waitFor();
  await page.getByRole('tab', { name: 'Flow' }).click();
  await page.locator('a.node').getByText(MARKUP).click();
  await page.getByRole('heading', { name: MARKUP }).waitFor();
  await send({ Payload: 'y' });
  await tile('2 ready').waitFor();
  await press('Purge ready');
  await see(`Remove every ready message of ${MARKUP} for good?`);
  await press('Keep');

  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test('no page threw an error', () => assert.deepEqual(pageErrors, []));
