import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { email } from 'holdline/email';
import { startFakeClaude } from 'holdline/testing';
import { freePort } from '../../../worker/ports';
import { useDeployments } from '../../support/deployments';
import { eventually, logs, useTemporal } from '../../support/harness';
import { AUTHSERV_ID, caseForStaff, casesOf, echo, mailFrom, parseMail } from '../../support/mail';
import { mailServersProblem, PASSWORD, startMailServers } from '../../support/mail-servers';
import { CLI, useProcesses } from '../../support/processes';

const problem = mailServersProblem();
if (problem && process.env.CI) throw new Error(`${problem}, and CI has to use them.`);
if (problem) console.warn(`\n${problem}. The tests with real mail servers are skipped.`);

describe.skipIf(problem)('with Dovecot and Postfix', () => {
  const AGENT = join(__dirname, '../../support/dying-mail-agent.mjs');
  const shell = useProcesses();
  const deploy = useDeployments(useTemporal(), shell);
  let servers, address;
  let mailboxes = 0;
  beforeAll(async () => void (servers = await startMailServers()));
  beforeEach(() => void (address = `help${++mailboxes}@shop.example`));
  afterAll(() => servers?.stop());

  const optionsWith = (given) => ({
    address,
    imap: servers.imap,
    smtp: servers.smtp,
    authservId: AUTHSERV_ID,
    ...given,
  });
  const asStaff = (work) => servers.asPerson(address, work);
  const inboxOf = async (user) => Promise.all((await servers.inbox(user)).map(parseMail));
  const wordsTo = async (user) => (await inboxOf(user)).map(({ text }) => /[A-Z]{4,}/.exec(text)[0]);
  const answered = (user, word) => eventually(async () => (await wordsTo(user)).includes(word));
  const cursorIn = async (store) =>
    JSON.parse((await store.db.selectFrom('holdline_listeners').select('cursor').executeTakeFirst())?.cursor ?? '{}');

  /** Sends a mail through Postfix, and waits until it is in the mailbox. */
  async function write(from, text) {
    const next = await asStaff(({ mailbox }) => mailbox.uidNext);
    await servers.send(from, address, mailFrom(from, text));
    await eventually(() => asStaff(({ mailbox }) => mailbox.uidNext > next));
  }

  /** A deployment, and a way to start its workers, each of which has been to the mailbox once it resolves. */
  async function deployWith(options) {
    const deployment = await deploy();
    async function work() {
      const worker = await deployment.work({ channels: [email(optionsWith(options))] }, { respond: echo });
      await eventually(async () => (await cursorIn(deployment.store)).validity);
      return worker;
    }
    return { ...deployment, work };
  }

  /** Passes connections on to a port. `fromClient` gives what to pass on in place of the client's bytes. */
  async function relayTo(port, cleanups, fromClient = (bytes) => bytes) {
    const pairs = [];
    const server = createServer((client) => {
      const target = connect(port, '127.0.0.1');
      for (const socket of [client, target]) socket.on('error', () => undefined);
      client.on('data', (bytes) => target.write(fromClient(bytes))).on('close', () => target.destroy());
      pairs.push({ client, target: (target.pipe(client), target) });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const drop = () => pairs.splice(0).forEach(({ client }) => client.destroy());
    cleanups.add(() => (drop(), server.close()));
    const silence = () => pairs.forEach(({ client, target }) => target.unpipe(client));
    return { server: { host: '127.0.0.1', port: server.address().port }, drop, silence };
  }

  test('old mail is left, and new mail is taken once, whatever a person or a restore does to the mailbox', async () => {
    const [ada, bob] = ['ada@home.example', 'bob@home.example'];
    await asStaff((imap) => imap.append('INBOX', mailFrom(ada, 'ANCIENT'), [], new Date(Date.now() - 1_000)));
    const { client, work } = await deployWith({});
    const workers = [await work(), await work()];
    await write(ada, 'FIRST');
    await answered(ada, 'FIRST');
    expect(await asStaff((imap) => imap.search({ seen: true }))).toEqual([]);
    await Promise.all(workers.map(({ stop }) => stop()));

    await write(ada, 'READ');
    await write(bob, 'FILED');
    await write(ada, 'DELETED');
    await asStaff(async (imap) => {
      await imap.messageFlagsAdd('1:*', ['\\Seen']);
      await imap.messageMove('5', 'Trash');
      await imap.messageMove('1,2,4', 'Archive');
      await imap.mailboxOpen('Archive');
      await imap.messageMove('1:2', 'INBOX');
    });
    const { stop } = await work();
    await answered(ada, 'READ');
    expect((await caseForStaff(client, bob)).handoff.reason).toContain('moved to the folder "Archive"');
    await stop();

    const validity = await asStaff(({ mailbox }) => mailbox.uidValidity);
    await write(ada, 'BEFORE');
    await servers.renumber(address);
    expect(await asStaff(({ mailbox }) => mailbox.uidValidity)).not.toBe(validity);
    await write(ada, 'AFTER');
    await work();

    await Promise.all([answered(ada, 'BEFORE'), answered(ada, 'AFTER')]);
    expect((await wordsTo(ada)).sort()).toEqual(['AFTER', 'BEFORE', 'FIRST', 'READ']);
    expect(await client.conversations()).toHaveLength(5);
    expect(await servers.inbox(bob)).toEqual([]);
  });

  test('mail that comes while the password is wrong at the first start is not old, even in its very second', async () => {
    const cy = 'cy@home.example';
    const deployment = await deploy();
    const work = (imap) => deployment.work({ channels: [email(optionsWith({ imap }))] }, { respond: echo });
    const { stop } = await work({ ...servers.imap, password: 'wrong' });
    await eventually(() => logs.some(({ meta }) => inspect(meta?.error).includes('refused the password')));
    await stop();
    const { startedAt } = await cursorIn(deployment.store);
    await asStaff((imap) => imap.append('INBOX', mailFrom(cy, 'MEANWHILE'), [], new Date(startedAt)));

    await work(servers.imap);

    await answered(cy, 'MEANWHILE');
  });

  test('a mail that is too large, or whose lookup fails, holds up nobody else', async () => {
    const [dee, eli, big] = ['dee@home.example', 'eli@home.example', 'big@home.example'];
    let isDown = true;
    const customer = (sender) => (isDown && sender.address === dee ? Promise.reject(new Error('Down')) : { id: 'one' });
    const { client, work } = await deployWith({ customer });
    await work();

    await asStaff((imap) => imap.append('INBOX', mailFrom(big, `${'word '.repeat(199)}\r\n`.repeat(41_000))));
    for (const [from, text] of [
      [dee, 'FIRST'],
      [dee, 'SECOND'],
      [eli, 'THIRD'],
    ])
      await write(from, text);

    await answered(eli, 'THIRD');
    expect((await caseForStaff(client, big)).handoff.reason).toContain('larger than 40 MB');
    expect(await casesOf(client, dee)).toEqual([]);
    isDown = false;
    await answered(dee, 'SECOND');
    expect((await casesOf(client, dee)).map(({ texts }) => texts[0].split('\n').at(-1))).toEqual(['FIRST', 'SECOND']);
    expect(await servers.inbox(big)).toEqual([]);
  });

  test('a mail that has ended five connections or workers goes to staff by its headers', async () => {
    const { client, store, work } = await deployWith({});
    await (await work()).stop();
    await write('hal@home.example', 'POISON');
    const waiting = [{ uid: 1, lane: '', arrivedAt: Date.now(), since: Date.now(), tries: 5, breaks: 5, dueAt: 0 }];
    const cursor = JSON.stringify({ ...(await cursorIn(store)), uid: 1, waiting });
    await store.db.updateTable('holdline_listeners').set({ cursor }).execute();

    await work();

    expect(await caseForStaff(client, 'hal@home.example')).toMatchObject({
      texts: ['My order'],
      handoff: { reason: expect.stringContaining('could not be fetched') },
    });
  });

  test('mail that comes while the store fails is taken once it is back', async () => {
    const ivy = 'ivy@home.example';
    const { client, store, work } = await deployWith({});
    await work();

    for (const [table, column, word] of [
      ['holdline_listeners', 'cursor', 'FIRST'],
      ['holdline_channel_messages', 'stage', 'SECOND'],
    ]) {
      const rename = (from, to) => store.db.schema.alterTable(table).renameColumn(from, to).execute();
      const before = logs.length;
      await rename(column, 'away');
      await write(ivy, word);
      await eventually(() =>
        logs.slice(before).some(({ meta }) => meta?.channel && inspect(meta.error).includes(column)),
      );
      await rename('away', column);
      await answered(ivy, word);
    }

    expect(await wordsTo(ivy)).toEqual(['FIRST', 'SECOND']);
    expect(await casesOf(client, ivy)).toMatchObject([{ handoff: null }, { handoff: null }]);
  });

  test('a connection that is dropped, or goes silent, is made again', async () => {
    const fay = 'fay@home.example';
    const relay = await relayTo(servers.ports.imap, (await deploy()).cleanups);
    const { work } = await deployWith({ imap: { ...relay.server, password: PASSWORD, timeout: '1 second' } });
    await work();

    relay.drop();
    await write(fay, 'DROPPED');
    await answered(fay, 'DROPPED');
    relay.silence();
    await write(fay, 'SILENT');

    await answered(fay, 'SILENT');
    expect(await wordsTo(fay)).toEqual(['DROPPED', 'SILENT']);
  });

  test('one OAuth token serves both servers until it is refused, and a reply that fails goes to staff', async () => {
    const login = { password: undefined, oauth: servers.oauth.clientOf(address) };
    const { client, work } = await deployWith({
      imap: { ...servers.imap, ...login },
      smtp: { ...servers.smtp, ...login },
    });
    await work();
    await write('gone@home.example', 'FIRST');
    expect((await caseForStaff(client, 'gone@home.example')).handoff.reason).toMatch(/bounced.*No such user/);
    expect(servers.oauth.issued()).toBe(1);

    servers.oauth.revokeTokens();
    await asStaff((imap) => imap.append('INBOX', mailFrom('refused@home.example', 'SECOND')));

    expect((await caseForStaff(client, 'refused@home.example')).handoff.reason).toContain('refused the mail: 554');
    expect(servers.oauth.issued()).toBe(2);
    expect(await client.conversations()).toHaveLength(2);
  });

  test('killed at each stage, workers take a mail once, and send its answer under one Message-ID', async () => {
    const gus = 'gus@home.example';
    const { client, store, cleanups, work } = await deploy(await shell.pointAt({ address: process.env.TEST_TEMPORAL }));
    const claude = await startFakeClaude({ respond: echo });
    cleanups.add(claude.close);
    let worker, cutOff;
    const relay = await relayTo(servers.ports.smtp, cleanups, (bytes) => {
      if (cutOff || !bytes.includes('Message-ID')) return bytes;
      cutOff = String(bytes);
      worker.kill('SIGKILL');
      return bytes.subarray(0, 100);
    });
    const MAIL = JSON.stringify(optionsWith({ smtp: relay.server }));
    Object.assign(shell.env, { MAIL, ANTHROPIC_BASE_URL: claude.url, ANTHROPIC_API_KEY: 'dummy' });
    /** Ends the leases, the claim and the pauses that the last worker has left. */
    async function skipWaits() {
      const cursor = JSON.stringify(await cursorIn(store), (key, value) => (key === 'dueAt' ? 0 : value));
      await store.db.updateTable('holdline_listeners').set({ held_until: null, cursor }).execute();
      await store.db
        .updateTable('holdline_deliveries')
        .set({ check_at: new Date(0).toISOString() })
        .execute();
      await store.db.deleteFrom('holdline_backoffs').execute();
      await store.db.deleteFrom('holdline_leads').execute();
    }
    async function startWorker(env) {
      await skipWaits();
      const options = { cwd: shell.folder, env: { ...process.env, ...shell.env, ...env }, stdio: 'ignore' };
      const child = (worker = spawn(process.execPath, [CLI, 'worker', AGENT], options));
      const exited = once(child, 'exit');
      cleanups.add(() => (child.kill('SIGKILL'), exited));
      return { killed: async () => expect(await exited).toEqual([null, 'SIGKILL']) };
    }
    const runUntil = async (DIE_AT, env = {}) => (await startWorker({ DIE_AT, ...env })).killed();

    const first = await startWorker({ DIE_AT: 'fetched' });
    await eventually(async () => (await cursorIn(store)).validity);
    await write(gus, 'ONCE');
    await first.killed();
    for (const stage of ['stored', 'signalled', 'received']) await runUntil(stage);
    expect((await cursorIn(store)).waiting).toHaveLength(1);
    await runUntil('mid-send', { SENDS: 'yes' });
    expect(await servers.inbox(gus)).toEqual([]);
    await runUntil('sent', { SENDS: 'yes' });
    await skipWaits();
    await work({ channels: [email(optionsWith({}))] });

    await eventually(async () => (await servers.inbox(gus)).length === 2);
    await eventually(async () => (await cursorIn(store)).waiting.length === 0);
    const [{ messageId }, repeat] = await inboxOf(gus);
    expect(repeat).toMatchObject({ messageId, text: expect.stringContaining('ONCE') });
    expect(cutOff).toContain(messageId);
    expect(await casesOf(client, gus)).toMatchObject([{ texts: [expect.stringContaining('ONCE')], handoff: null }]);
  });

  test('the check names what is wrong with each setting, sends nothing, and shows no secret', async () => {
    const { imap, imaps, smtp, submission, smtps } = servers.ports;
    const [timeout, password] = ['2 seconds', undefined];
    const oauth = servers.oauth.clientOf(address);
    const both = (changes) => [changes, changes];
    const faults = [
      [both({ port: await freePort() }), /refused the connection\. Check the host and the port/],
      [[imap, submission].map((port) => ({ port, tls: 'implicit' })), /does not begin with TLS.*tls: 'starttls'/],
      [[imaps, smtps].map((port) => ({ port, tls: 'starttls', timeout })), /did not answer.*tls: 'implicit'/],
      [both({ ca: undefined }), /certificate that is not trusted \(self.signed/],
      [both({ password: `${PASSWORD}-wrong` }), /refused the password of help/],
      [both({ password, oauth: () => `${PASSWORD}-token` }), /refused the OAuth token of help/],
      [both({ password, oauth: { ...oauth, clientSecret: `${PASSWORD}-wrong` } }), /answered 401 \(invalid_client\)/],
    ];
    const check = ([forImap, forSmtp], more = {}) =>
      email(
        optionsWith({ imap: { ...servers.imap, ...forImap }, smtp: { ...servers.smtp, ...forSmtp }, ...more }),
      ).check();

    const found = await Promise.all(faults.map(([changes]) => check(changes)));
    expect(found).toEqual(faults.map(([, words]) => both(expect.stringMatching(words))));
    expect(found.join()).not.toContain(PASSWORD);
    const sound = [
      { port: imap, tls: 'starttls' },
      { port: smtps, tls: 'implicit' },
    ];
    expect(await check(sound)).toEqual([]);
    expect(await check([{}, { port: smtp, password }])).toEqual([]);
    expect(await servers.inbox(address)).toEqual([]);

    const MAIL = JSON.stringify(
      optionsWith({ address: 'refused@shop.example', imap: { ...servers.imap, folder: 'Help' } }),
    );
    expect(await shell.run(['check', AGENT, '--no-conversations'], { env: { MAIL } })).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/has no folder "Help"[^]*refused the sender refused@shop\.example: 554/),
    });
  });
});
