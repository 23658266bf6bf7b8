import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ImapFlow } from 'imapflow';
import { createTransport } from 'nodemailer';
import which from 'which';
import { poll } from '../../contract/retry';
import { freePort } from '../../worker/ports';
import { makeCertificate } from './certificate';

/* Dovecot and Postfix with settings of their own, on loopback, in a temporary folder. The system's are left alone. */

export const PASSWORD = 'sample-mail-password';
const HOST = '127.0.0.1';
/** Postfix delivers to these domains, into Dovecot's folders. Mail for any other bounces. */
const DOMAINS = ['shop.example', 'home.example'];

/** Debian keeps them in a folder that only root has on PATH. */
const find = (name) => which.sync(name, { nothrow: true, path: `${process.env.PATH}:/usr/sbin` });

/** Why the servers cannot run here, if they cannot. */
export function mailServersProblem() {
  if (!find('dovecot') || !find('postconf')) return 'Dovecot and Postfix are not installed';
  return process.getuid() === 0 ? undefined : 'Postfix starts only as root';
}

/** Any address at the two domains has a mailbox. One that begins with `gone` bounces, and with `refused` is refused. */
export async function startMailServers() {
  const folder = mkdtempSync(join(tmpdir(), 'holdline-mail-'));
  chmodSync(folder, 0o755);
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  execFileSync('install', ['-d', '-o', `${uid}`, join(folder, 'mail')]);
  const certificate = makeCertificate(folder);
  const ports = {};
  for (const name of ['imap', 'imaps', 'smtp', 'submission', 'smtps']) ports[name] = await freePort();
  const oauth = await startOAuth();
  const site = { folder, uid, gid, ports, oauth, ...certificate };

  const running = {};
  const starters = { dovecot: prepareDovecot(site), postfix: preparePostfix(site) };
  const start = async (name) => void (running[name] = await starters[name]());
  const halt = (name) => running[name]?.();
  async function stop() {
    await Promise.all([halt('postfix'), halt('dovecot'), oauth.close()]);
    rmSync(folder, { recursive: true, maxRetries: 5 });
  }
  await start('dovecot')
    .then(() => start('postfix'))
    .catch((error) => stop().then(() => Promise.reject(error)));

  /** Works in a mailbox as a person's mail program would. */
  async function asPerson(user, work) {
    const auth = { user, pass: PASSWORD };
    const imap = new ImapFlow({ host: HOST, port: ports.imap, auth, doSTARTTLS: false, logger: false });
    await imap.on('error', () => undefined).connect();
    try {
      await imap.mailboxOpen('INBOX');
      return await work(imap);
    } finally {
      imap.close();
    }
  }
  const fromOutside = createTransport({ host: HOST, port: ports.smtp, ignoreTLS: true });
  const server = { host: HOST, ca: certificate.cert, password: PASSWORD };
  return {
    ...{ ports, oauth, asPerson, stop },
    /** These two take `dovecot` or `postfix`, for an outage. */
    ...{ halt, start },
    /** For `email()`. */
    imap: { ...server, port: ports.imaps, tls: 'implicit' },
    smtp: { ...server, port: ports.submission, tls: 'starttls' },
    /** Resolves once Postfix has queued the raw mail. */
    send: (from, to, raw) => fromOutside.sendMail({ envelope: { from, to }, raw }),
    /** The raw mails in an inbox, oldest first. */
    inbox: (user) =>
      asPerson(user, async (imap) =>
        imap.mailbox.exists ? (await imap.fetchAll('1:*', { source: true })).map(({ source }) => source) : [],
      ),
    /** Gives an inbox a new UIDVALIDITY, and its mails new UIDs, as a restore does. */
    async renumber(user) {
      await halt('dovecot');
      const maildir = join(folder, 'mail', user);
      execFileSync('find', [
        maildir,
        '-maxdepth',
        '1',
        '-name',
        'dovecot*',
        '-not',
        '-name',
        '*uidvalidity*',
        '-delete',
      ]);
      await start('dovecot');
    },
    log: () => ['dovecot.log', 'postfix.log'].map((file) => readFileSync(join(folder, file), 'utf8')).join('\n'),
  };
}

/** Gives tokens for a refresh token, whose text is the user. Dovecot asks it whose a token is. */
async function startOAuth() {
  const tokens = new Map();
  let issued = 0;
  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const answer = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url === '/introspect') {
      const email = tokens.get(form.get('token'));
      return answer(200, { active: `${Boolean(email)}`, email });
    }
    if (form.get('client_secret') !== PASSWORD) return answer(401, { error: 'invalid_client' });
    const token = `sample-token-${++issued}`;
    tokens.set(token, form.get('refresh_token'));
    answer(200, { access_token: token, token_type: 'Bearer', expires_in: 3_600 });
  });
  await once(server.listen(0, HOST), 'listening');
  const url = `http://${HOST}:${server.address().port}`;
  return {
    url,
    clientOf: (user) => ({ tokenUrl: `${url}/token`, clientId: 'shop', clientSecret: PASSWORD, refreshToken: user }),
    issued: () => issued,
    revokeTokens: () => tokens.clear(),
    close: () => server.close().closeAllConnections(),
  };
}

function prepareDovecot({ folder, uid, gid, ports, oauth, certFile, keyFile }) {
  writeFileSync(
    join(folder, 'oauth.conf'),
    `introspection_url = ${oauth.url}/introspect
    introspection_mode = post
    active_attribute = active
    active_value = true
    `,
  );
  writeFileSync(
    join(folder, 'dovecot.conf'),
    `base_dir = ${folder}/run
    state_dir = ${folder}/state
    log_path = ${folder}/dovecot.log
    protocols = imap
    listen = ${HOST}
    ssl_cert = <${certFile}
    ssl_key = <${keyFile}
    auth_mechanisms = plain login xoauth2
    auth_failure_delay = 0
    first_valid_uid = 1
    postmaster_address = postmaster@shop.example
    mail_location = maildir:${folder}/mail/%u
    mail_fsync = never
    mail_max_userip_connections = 100
    namespace inbox {
      inbox = yes
      mailbox Trash {
        special_use = \\Trash
        auto = create
      }
      mailbox Archive {
        auto = create
      }
    }
    passdb {
      driver = oauth2
      mechanisms = xoauth2
      args = ${folder}/oauth.conf
    }
    passdb {
      driver = static
      mechanisms = plain login
      args = password=${PASSWORD}
    }
    userdb {
      driver = static
      args = allow_all_users=yes uid=${uid} gid=${gid} home=${folder}/mail/%u
    }
    service imap-login {
      chroot =
      service_count = 0
      inet_listener imap {
        port = ${ports.imap}
      }
      inet_listener imaps {
        port = ${ports.imaps}
      }
    }
    service anvil {
      chroot =
      unix_listener anvil-auth-penalty {
        mode = 0
      }
    }
    protocol lda {
      ssl = no
      log_path = /dev/stderr
    }
    service stats {
      unix_listener stats-writer {
        mode = 0666
      }
    }
    service auth {
      unix_listener postfix-auth {
        mode = 0666
      }
    }
    `,
  );
  return () =>
    run(find('dovecot'), ['-F', '-c', join(folder, 'dovecot.conf')], ports.imap, join(folder, 'dovecot.log'));
}

function preparePostfix({ folder, ports, certFile, keyFile }) {
  const config = join(folder, 'postfix');
  for (const path of [config, join(folder, 'queue')]) mkdirSync(path);
  const settings = {
    compatibility_level: '3.6',
    queue_directory: `${folder}/queue`,
    data_directory: `${folder}/data`,
    maillog_file: `${folder}/postfix.log`,
    maillog_file_prefixes: folder,
    myhostname: 'mx.shop.example',
    inet_interfaces: HOST,
    inet_protocols: 'ipv4',
    mydestination: '',
    mynetworks: `${HOST}/32`,
    alias_maps: '',
    alias_database: '',
    smtpd_peername_lookup: 'no',
    in_flow_delay: 0,
    // Else it would give a mail without a Message-ID one of its own.
    local_header_rewrite_clients: '',
    default_transport: 'error:5.1.2 No such domain',
    relay_transport: '$default_transport',
    local_transport: '$default_transport',
    transport_maps: 'regexp:{ {/^gone/ error:5.1.1 No such user} }',
    smtpd_reject_unlisted_recipient: 'no',
    smtpd_sender_restrictions: 'check_sender_access regexp:{ {/^refused/ REJECT} }',
    smtpd_recipient_restrictions: 'check_recipient_access regexp:{ {/^refused/ REJECT} }',
    virtual_mailbox_domains: DOMAINS.join(' '),
    virtual_transport: 'dovecot',
    dovecot_destination_recipient_limit: 1,
    smtpd_tls_security_level: 'may',
    smtpd_tls_cert_file: certFile,
    smtpd_tls_key_file: keyFile,
    smtpd_sasl_type: 'dovecot',
    smtpd_sasl_path: `${folder}/run/postfix-auth`,
  };
  const login = '-o smtpd_sasl_auth_enable=yes -o smtpd_client_restrictions=permit_sasl_authenticated,reject';
  const deliver = '/usr/lib/dovecot/dovecot-lda';
  const services = [
    `${HOST}:${ports.smtp} inet n - n - - smtpd`,
    `${HOST}:${ports.submission} inet n - n - - smtpd ${login} -o smtpd_tls_security_level=encrypt`,
    `${HOST}:${ports.smtps} inet n - n - - smtpd ${login} -o smtpd_tls_wrappermode=yes`,
    'cleanup unix n - n - 0 cleanup',
    'qmgr unix n - n 300 1 qmgr',
    'rewrite unix - - n - - trivial-rewrite',
    `dovecot unix - n n - - pipe flags=DR user=nobody argv=${deliver} -c ${folder}/dovecot.conf -d \${recipient}`,
    'postlog unix-dgram n - n - 1 postlogd',
    ...['bounce', 'defer', 'trace'].map((name) => `${name} unix - - n - 0 bounce`),
    ...['error', 'retry'].map((name) => `${name} unix - - n - - error`),
    ...['tlsmgr', 'anvil', 'proxymap'].map((name) => `${name} unix - - n - 1 ${name}`),
  ];
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}`);
  writeFileSync(join(config, 'main.cf'), `${lines.join('\n')}\n`);
  writeFileSync(join(config, 'master.cf'), `${services.join('\n')}\n`);
  const queues = 'active bounce corrupt defer deferred hold incoming private public trace'.split(' ');
  const owned = [join(folder, 'data'), ...queues.map((name) => join(folder, 'queue', name))];
  execFileSync('install', ['-d', '-o', 'postfix', ...owned]);
  mkdirSync(join(folder, 'queue', 'pid'));
  const daemons = execFileSync(find('postconf'), ['-c', config, '-h', 'daemon_directory'], { encoding: 'utf8' }).trim();
  return () => run(join(daemons, 'master'), ['-c', config], ports.smtp, join(folder, 'postfix.log'));
}

/** Resolves once the server listens, with a function that ends it. Each server ends its own children. */
async function run(program, args, port, log) {
  writeFileSync(log, '', { flag: 'a' });
  const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  const end = () => (child.kill('SIGTERM'), exited);
  process.once('exit', end);
  let output = '';
  child.stderr.on('data', (data) => (output += data));
  await poll(
    () => {
      if (child.exitCode !== null) throw new Error(`${program} ended: ${output}${readFileSync(log, 'utf8')}`);
      const socket = connect(port, HOST);
      return once(socket, 'connect').then(
        () => socket.destroy(),
        () => false,
      );
    },
    { delayMs: 20 },
  );
  return () => (process.off('exit', end), end());
}
