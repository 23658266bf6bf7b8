import { createCipheriv, hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { reply, toolUse } from 'holdline/testing';
import pino from 'pino';
import { jwtAuthentication } from '../../../server/auth/jwt';
import { freePort } from '../../../worker/ports';
import { accessibilityFaults } from '../../support/accessibility';
import { browserTest, screenshot, useBrowser } from '../../support/browser';
import { createServer } from '../../support/built-server';
import { click, PHONE, sees } from '../../support/console';
import { latch, refundTool, useTemporal } from '../../support/harness';
import { nginxTest } from '../../support/nginx';
import { useProcesses } from '../../support/processes';
import { png } from '../../support/sample-files';
import { goSecurely, useSites } from '../../support/sites';
import { jwt, SECRET } from '../../support/tokens';

const open = useBrowser({ acrossSites: true });
const temporal = useTemporal({ skipTime: false });
const shell = useProcesses();
const sites = useSites();

const tokenOf = (sub, claims = {}) => jwt({ sub, ...claims });
const shows = (page, text) => page.getByText(text).first().waitFor();
const box = (page) => page.getByLabel(/Write a message|Reply as staff/);

/** A server in this process, which costs less than the command. */
async function serveHere(options) {
  const app = await createServer({ ...options, logger: pino({ level: 'silent' }) });
  onTestFinished(() => app.close());
  return app.listen({ host: '127.0.0.1', port: 0 });
}

/** A session's cookie, as release 0.2.0 sealed it under these settings. */
function releasedCookie(secret, settings, caller) {
  const key = Buffer.from(hkdfSync('sha256', secret, JSON.stringify(settings), 'holdline session', 32));
  const [header, iv] = [Buffer.from('{"alg":"dir","enc":"A256GCM"}').toString('base64url'), randomBytes(12)];
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(header));
  const value = { id: 'session', caller, expiresAt: Date.now() + 3_600_000 };
  const parts = [iv, Buffer.concat([cipher.update(JSON.stringify({ value })), cipher.final()]), cipher.getAuthTag()];
  return [header, '', ...parts.map((part) => part.toString('base64url'))].join('.');
}

/** A shop that may frame the console, where Ada has already written. */
async function startShop(protocol = 'http', laterReplies = []) {
  const fixtures = [reply('Hello Ada'), ...laterReplies];
  const [shop, { chat, client }] = await Promise.all([
    sites.shop(protocol),
    temporal.start({ attachments: true }, fixtures),
  ]);
  const authenticate = await jwtAuthentication({ HOLDLINE_JWT_SECRET: SECRET });
  await chat.send('My address is private');
  return { shop, url: await serveHere({ client, authenticate, origins: [shop.url] }) };
}

nginxTest(
  'over HTTPS, under a path and with storage blocked, the embed signs in, chats, renews and signs out',
  async () => {
    const { shop, url: direct } = await startShop('https', [reply('What a fine photo')]);
    const url = await sites.proxy([new URL(direct).port]);
    shop.html = `<html lang="en-GB"><div id="chat" style="height: 90vh"></div><script src="${url}embed.js"></script>`;
    const page = await goSecurely(await open('about:blank', PHONE, { framedStorage: 'blocked' }), shop.url);
    const frame = page.frameLocator('iframe');
    let nextToken = () => tokenOf('ada', { name: 'Ada L.', exp: Math.ceil(Date.now() / 1_000) + 3_600 });
    await page.exposeFunction('getToken', () => nextToken());
    await page.clock.install();

    await page.evaluate(`chat = Holdline.embed({
    container: '#chat', getToken, agent: 'support', onSignOut: () => (document.title = 'Signed out'),
  })`);
    await sees(frame, 'My address is private');
    await shows(frame, 'Signed in as Ada L.');
    const inner = page.frames()[1];
    expect(inner.url()).toContain('agent=support&lang=en-GB');
    await expect(inner.evaluate('sessionStorage')).rejects.toThrow(/denied/);
    await box(frame).fill('Half a thought');
    await screenshot(page, 'embed');

    // A file goes up through the proxy and comes down again, and the reply is not held in its buffers.
    const attach = async (name) =>
      frame.locator('[type=file]').setInputFiles({ name, mimeType: 'image/png', buffer: (await png()).data });
    await attach('photo.png');
    await shows(frame, 'photo.png');
    await click(frame, 'Send');
    await sees(frame, 'What a fine photo');
    await inner.waitForFunction(() => document.querySelector('[role=log] img')?.naturalWidth);
    await box(frame).fill('Half a thought');

    // First before it expires, and then after a refusal.
    nextToken = () => tokenOf('ada', { name: 'Ada Early' });
    await page.clock.fastForward('50:00');
    await shows(frame, 'Signed in as Ada Early');
    await page.route('**/v1/conversations/*', (route) => route.fulfill({ status: 401, json: {} }), { times: 1 });
    nextToken = () => tokenOf('ada', { name: 'Ada Renewed' });
    await shows(frame, 'Signed in as Ada Renewed');
    expect(await box(frame).inputValue()).toBe('Half a thought');

    // From the moment of `refresh()` nobody is shown, and a slow answer that a later one has overtaken changes nothing.
    const [overtaken, failing] = [latch(), latch()];
    await attach('receipt.png');
    nextToken = () => overtaken.opened;
    expect(await page.evaluate(`chat.refresh(), document.querySelector('iframe').style.visibility`)).toBe('hidden');
    await page.locator('iframe').waitFor();
    expect(await inner.content()).not.toMatch(/private|Ada|receipt|textarea/);
    nextToken = () => failing.opened.then(() => Promise.reject(new Error('The token route is down')));
    await page.evaluate('chat.refresh()');
    overtaken.open(tokenOf('ada', { name: 'Ada Overtaken' }));
    failing.open();
    await shows(frame, 'You are not signed in');
    nextToken = () => tokenOf('ada');
    await shows(frame, 'Signed in as ada');
    await shows(frame, 'receipt.png');
    expect(await box(frame).inputValue()).toBe('Half a thought');

    // A token that is no good hides the chat, and the draft waits for the same person.
    nextToken = () => tokenOf('ada', { exp: 1 });
    await page.evaluate('chat.refresh()');
    await shows(frame, 'Your session has ended');
    nextToken = () => tokenOf('ada');
    await click(frame, 'Try again');
    expect(await box(frame).inputValue()).toBe('Half a thought');

    // What Ada sends is not sent again with the token of Alan, who has come meanwhile.
    const senders = [];
    await page.route('**/messages', (route) => {
      senders.push(route.request().headers().authorization);
      nextToken = () => tokenOf('alan');
      return route.fulfill({ status: 401, json: {} });
    });
    await click(frame, 'Send');
    await shows(frame, 'Signed in as alan');
    await shows(frame, 'How can we help?');
    expect(await box(frame).inputValue()).toBe('');
    expect(await frame.locator('body').innerText()).not.toMatch(/private|thought|receipt/);

    await page.evaluate('chat.signOut()');
    await shows(frame, 'You are not signed in');
    await page.evaluate('chat.refresh()');
    await click(frame, 'Sign out');
    await page.waitForFunction('document.title === "Signed out"');
    expect(senders).toEqual([`Bearer ${tokenOf('ada')}`]);
  },
);

browserTest('a frame made by hand takes its token, and neither it nor a tab keeps the last person', async () => {
  const { shop, url } = await startShop();
  const page = await open(shop.url, undefined, { framedStorage: 'allowed' });
  const frame = page.frameLocator('iframe');
  const post = (token) =>
    `document.querySelector('iframe').contentWindow.postMessage({ holdlineToken: '${token}' }, '${url}')`;
  async function load(attributes) {
    shop.html = `<iframe width="600" height="600" ${attributes}></iframe>`;
    await page.goto(`${shop.url}/${crypto.randomUUID()}`);
  }

  await load(`src="${url}/#token=${tokenOf('ada')}"`);
  await sees(frame, 'My address is private');
  await box(frame).fill('Half a thought');
  expect(await page.frames()[1].evaluate('sessionStorage.length + localStorage.length')).toBe(0);

  await load(`src="${url}/"`);
  await shows(frame, 'You are not signed in');

  // The frame learns which sites it may trust only after the token has come.
  await page.route('**/console.json', (route) => page.waitForLoadState().then(() => route.continue()));
  await load(`src="${url}/" onload="${post(tokenOf('ada'))}"`);
  await sees(frame, 'My address is private');
  expect(await box(frame).inputValue()).toBe('');

  // The console's own origin is not on the list, so this message is passed over.
  await page.frames()[1].evaluate(`postMessage({ holdlineToken: '${tokenOf('eve')}' }, '*')`);
  await box(frame).fill('Still here');
  await shows(frame, 'Signed in as ada');
  await page.evaluate(post(tokenOf('alan')));
  await shows(frame, 'How can we help?');
  expect(await box(frame).inputValue()).toBe('');

  // With tenants, a token for "alan" that has yet to be checked may be another Alan's.
  const inTenant = { id: 'alan', name: 'Alan North', tenant: 'north', roles: [], agents: ['support'] };
  await page.route('**/v1/me', () => undefined);
  await page.route('**/v1/me', (route) => route.fulfill({ json: inTenant }), { times: 1 });
  await page.evaluate(post(tokenOf('alan', { shop: 'north' })));
  await shows(frame, 'Signed in as Alan North');
  await page.evaluate(post(tokenOf('alan', { shop: 'south' })));
  await frame.getByText('Alan North').waitFor({ state: 'detached', timeout: 10_000 });
  await page.evaluate(post(''));
  await shows(frame, 'You are not signed in');

  // Playwright has the back/forward cache off. While Ada's page is in it, Alan signs in on a later page of the tab.
  const transition = (type) => page.evaluate(`dispatchEvent(new PageTransitionEvent('${type}', { persisted: true }))`);
  for (const pattern of ['**/console.json', '**/v1/me']) await page.unroute(pattern);
  await page.goto(`${url}/#token=${tokenOf('ada')}`);
  await sees(page, 'My address is private');
  await transition('pagehide');
  await page.getByText('My address is private').first().waitFor({ state: 'detached' });
  await page.evaluate(`sessionStorage.setItem('token', '${tokenOf('alan')}')`);
  await transition('pageshow');
  await shows(page, 'Signed in as alan');
});

nginxTest('staff sign in at an OpenID provider, over HTTPS, through two servers under a path', async () => {
  const asks = () => reply(toolUse('refund', { order: '1' }, 'call'));
  const tools = [refundTool({ approval: { from: 'staff', count: 2 } })];
  const { databaseUrl, taskQueue } = await shell.pointAt(temporal.server);
  const { client } = await temporal.start({ tools }, [asks(), asks()], { worker: { databaseUrl, taskQueue } });
  const ports = [await freePort(), await freePort()];
  const publicUrl = await sites.proxy(ports);
  const manyGroups = Array.from({ length: 60 }, () => randomUUID());
  const issuer = await sites.oidcProvider(
    {
      client_id: 'desk',
      client_secret: 'a client secret',
      redirect_uris: [`${publicUrl}auth/callback`],
      post_logout_redirect_uris: [publicUrl],
    },
    {
      // At the provider, Sam has the subject that the shop gives Ada.
      ada: { display_name: 'Sam Sample', access: { groups: ['support', 'leads', ...manyGroups] }, shop: 'north' },
      cook: { access: { groups: ['kitchen', 'staff'] }, shop: 'north' },
    },
  );
  Object.assign(shell.env, {
    NODE_EXTRA_CA_CERTS: sites.certificate().certFile,
    HOLDLINE_JWT_SECRET: SECRET,
    HOLDLINE_JWT_TENANT_CLAIM: 'shop',
    HOLDLINE_OIDC_ISSUER: issuer,
    HOLDLINE_OIDC_CLIENT_ID: 'desk',
    HOLDLINE_OIDC_CLIENT_SECRET: 'a client secret',
    HOLDLINE_OIDC_NAME_CLAIM: 'display_name',
    HOLDLINE_OIDC_ROLES_CLAIM: 'access.groups',
    HOLDLINE_OIDC_ROLE_MAP: 'support=staff, leads=manager',
    HOLDLINE_PUBLIC_URL: publicUrl,
    HOLDLINE_SESSION_SECRET: `${SECRET}, and another`,
  });
  const servers = await Promise.all(ports.map((port) => shell.start(['serve', '--port', `${port}`], /Serving at/)));
  const direct = `http://127.0.0.1:${ports[0]}/`;
  const { id } = await client.start({ agent: 'support', principal: { id: 'ada' }, tenant: 'north' });
  const link = `${publicUrl}#/${id}`;
  const page = await goSecurely(await open('about:blank'), link.replace('/#', '#'));
  const goToProvider = () => page.getByRole('link', { name: 'Sign in as staff' }).click();
  async function signIn(account) {
    await goToProvider();
    await page.locator('[name=account]').fill(account);
    await page.keyboard.press('Enter');
  }

  await signIn('');
  await shows(page, 'The sign-in was cancelled');
  await signIn('cook');
  await shows(page, 'Your account has no staff role');
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshot(page, 'sign-in');
  await signIn('ada');
  await shows(page, 'Signed in as Sam Sample');
  await box(page).fill('Half a reply');
  expect(page.url()).toBe(link);

  const getToken = () =>
    page.evaluate(`fetch('auth/token', { method: 'POST' }).then(async (answer) => (await answer.json()).token)`);
  const getCookie = async () => (await page.context().cookies()).find(({ name }) => name === 'holdline_session');
  const [token, cookie] = [await getToken(), await getCookie()];
  const ask = (path, headers, method = 'GET') => fetch(direct + path, { method, headers, redirect: 'manual' });
  const me = (bearer) => ask('v1/me', { authorization: `Bearer ${bearer}` });
  const withCookie = { cookie: `${cookie.name}=${cookie.value}` };
  expect(cookie).toMatchObject({ httpOnly: true, secure: true, path: '/help/auth' });
  expect(await (await me(token)).json()).toMatchObject({
    id: 'oidc:ada',
    roles: ['staff', 'manager'],
    tenant: 'north',
  });
  expect(await (await me(tokenOf('ada', { shop: 'north' }))).json()).toMatchObject({ id: 'ada', roles: [] });
  expect((await me(tokenOf('oidc:ada', { shop: 'north' }))).status).toBe(401);
  expect((await me(cookie.value)).status).toBe(401);
  expect((await ask('v1/me', withCookie)).status).toBe(401);
  expect((await ask('auth/token', { ...withCookie, origin: issuer }, 'POST')).status).toBe(403);
  const tradeCookie = async (value) =>
    (await ask('auth/token', { cookie: `${cookie.name}=${value}`, origin: new URL(link).origin }, 'POST')).json();
  expect(await tradeCookie(cookie.value)).toEqual({ token: expect.any(String) });
  expect(await tradeCookie(tokenOf('ada', { roles: ['staff'] }))).toEqual({ token: null });
  // Such a session may hold an id from another claim.
  const claims = { roles: 'access.groups', name: 'display_name', tenant: 'shop' };
  const roleMap = Object.entries({ support: 'staff', leads: 'manager' });
  const settings = [new URL(issuer), 'desk', claims, roleMap, 'oidc:'];
  const released = releasedCookie(shell.env.HOLDLINE_SESSION_SECRET, settings, { id: 'oidc:ada', roles: ['staff'] });
  expect(await tradeCookie(released)).toEqual({ token: null });
  expect((await ask('auth/callback?code=1&state=2')).headers.get('location')).toBe(`${publicUrl}?sign-in=expired`);

  // Nothing says that "oidc:ada" and "ada" are two people, nor a token's id and its subject.
  const [own, bobs] = [
    client.conversation(id),
    await client.start({ agent: 'support', principal: { id: 'bob' }, tenant: 'north' }),
  ];
  for (const chat of [own, bobs]) await chat.send('Refund').then(() => chat.settled());
  async function approve(chat, bearer, server = direct) {
    const headers = { authorization: `Bearer ${bearer}`, 'content-type': 'application/json' };
    const address = `${server}v1/conversations/${chat.id}/approvals/call`;
    const answer = await (await fetch(address, { method: 'POST', headers, body: '{"decision":"approve"}' })).json();
    return answer.error ?? answer.verdict;
  }
  const staff = { roles: ['staff'], shop: 'north' };
  const byLogin = tokenOf('bob', { ...staff, iss: 'https://shop.okta.com', uid: '00u1' });
  expect(await approve(own, token)).toContain('"ada" is the customer');
  expect(await approve(bobs, byLogin)).toContain('"bob" is the customer');
  expect(await approve(bobs, token)).toBe('accepted');
  expect(await approve(bobs, tokenOf('ada', staff))).toContain('"oidc:ada" has approved');
  const separate = await serveHere({
    client,
    authenticate: () => ({ id: 'oidc:ada', roles: ['staff'], tenant: 'north' }),
    staffSignIn: { routes: async () => undefined, hasSeparateAccounts: true },
  });
  expect(await approve(own, token, `${separate}/`)).toBe('accepted');

  // The session ends. The provider still knows Sam, who comes back to the case and the draft.
  await page.context().clearCookies({ name: cookie.name });
  await page.route('**/v1/conversations/*', (route) => route.fulfill({ status: 401, json: {} }), { times: 1 });
  await shows(page, 'Your session has ended');
  await goToProvider();
  expect(await box(page).inputValue()).toBe('Half a reply');
  expect(page.url()).toBe(link);

  // One failure as a page loads does not mean that the session is over.
  const otherTab = await page.context().newPage();
  await otherTab.route('**/auth/token', (route) => route.fulfill({ status: 502 }), { times: 1 });
  await otherTab.goto(link);
  await box(otherTab).waitFor();
  expect(await servers[1].end('SIGTERM')).toEqual([0, null]);
  const [lastToken, lastCookie] = [await getToken(), await getCookie()];
  await page.setViewportSize(PHONE);
  await page.goto(`${publicUrl}#/`);
  await page.route('**/auth/sign-out', (route) => route.abort(), { times: 1 });
  await click(page, 'Sign out');
  const failure = await page.getByText('You are still signed in').boundingBox();
  expect(failure.height).toBeLessThan(60);
  expect(failure.x + failure.width).toBeLessThanOrEqual(PHONE.width);
  await click(page, 'Sign out');
  await shows(otherTab, 'You are not signed in');
  expect((await me(lastToken)).status).toBe(401);
  expect(await tradeCookie(lastCookie.value)).toEqual({ token: null });
  await click(page, 'Leave the provider');
  await shows(page, 'You are not signed in');
  await goToProvider();
  await page.locator('[name=account]').waitFor();
});
