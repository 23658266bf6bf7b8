import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { freePort } from '../../worker/ports';
import { browserTest } from './browser';

/** Debian keeps it in a folder that only root has on PATH. */
const NGINX = which.sync('nginx', { nothrow: true, path: `${process.env.PATH}:/usr/sbin` });
if (!NGINX && process.env.CI) throw new Error('nginx is not available, and CI has to use it.');
if (!NGINX) console.warn('\nnginx is not available. The tests over HTTPS are skipped. Put it on PATH to run them.');

export const nginxTest = NGINX ? browserTest : test.skip;

/** nginx with its default buffers, and its files in `folder`. It ends TLS, and sends `/help/` to its ports in turn. */
export async function startNginx(folder, { certFile, keyFile }, ports) {
  const port = await freePort();
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'scgi', 'uwsgi'].map((use) => `${use}_temp_path ${use};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off;
    master_process off;
    pid nginx.pid;
    error_log stderr notice;
    events {}
    http {
      access_log off;
      ${temporaryPaths.join(' ')}
      upstream holdline { ${ports.map((target) => `server 127.0.0.1:${target};`).join(' ')} }
      server {
        listen 127.0.0.1:${port} ssl;
        ssl_certificate ${certFile};
        ssl_certificate_key ${keyFile};
        location /help/ {
          proxy_pass http://holdline/;
          client_max_body_size 40m;
        }
      }
    }`,
  );
  const child = spawn(NGINX, ['-p', folder, '-c', 'nginx.conf'], { stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  let log = '';
  await new Promise((resolve, reject) => {
    // It names the system once it listens.
    child.stderr.on('data', (data) => (log += data).includes('OS: ') && resolve());
    exited.then(() => reject(new Error(`nginx ended: ${log}`)), reject);
  });
  return { url: `https://127.0.0.1:${port}/help/`, stop: () => (child.kill('SIGKILL'), exited) };
}
