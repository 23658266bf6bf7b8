import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, symlink } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const CHECKOUT = join(__dirname, '../..');
const CACHE = join(tmpdir(), `holdline-releases-${userInfo().username}`);

/** The root folder of a built checkout of a commit of this repository. It is built once, and must not be changed. */
export async function buildRelease(commit: string): Promise<string> {
  const hash = await fullHash(commit);
  const sharedModules = (await hasCurrentLockfile(hash)) ? join(CHECKOUT, 'node_modules') : undefined;
  // A build that links to one checkout's modules is of no use to another checkout.
  const root = join(CACHE, `${hash.slice(0, 12)}-${sharedModules ? digest(sharedModules) : 'installed'}`);
  if (existsSync(root)) return root;

  await mkdir(CACHE, { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${root}-draft-`);
  try {
    await extract(hash, draft);
    await installAndBuild(draft, sharedModules);
    await publish(draft, root);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return root;
}

async function fullHash(commit: string) {
  try {
    return (await run(CHECKOUT, 'git', ['rev-parse', '--verify', `${commit}^{commit}`])).trim();
  } catch (cause) {
    throw new Error(`This clone has no commit ${commit}. If it is shallow, run "git fetch --unshallow".`, { cause });
  }
}

async function hasCurrentLockfile(hash: string) {
  const current = await readFile(join(CHECKOUT, 'package-lock.json'), 'utf8');
  return current === (await run(CHECKOUT, 'git', ['show', `${hash}:package-lock.json`]));
}

async function extract(hash: string, folder: string) {
  const archive = join(folder, 'source.tar');
  await run(CHECKOUT, 'git', ['archive', '--output', archive, hash]);
  await run(folder, 'tar', ['-xf', archive]);
  await rm(archive);
}

async function installAndBuild(folder: string, sharedModules: string | undefined) {
  if (sharedModules) {
    await symlink(sharedModules, join(folder, 'node_modules'));
    await run(folder, 'npm', ['run', 'build']);
  } else {
    // The package's `prepare` script builds it.
    await run(folder, 'npm', ['ci', '--include=dev', '--no-audit', '--no-fund']);
  }
}

/** A rename is atomic, so nobody sees half a build. Of two builds at once, the first to finish is kept. */
async function publish(draft: string, root: string) {
  try {
    await rename(draft, root);
  } catch (error) {
    if (!existsSync(root)) throw error;
  }
}

function digest(text: string) {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

async function run(cwd: string, program: string, args: string[]) {
  try {
    const { stdout } = await promisify(execFile)(program, args, { cwd, maxBuffer: 64 * 2 ** 20 });
    return stdout;
  } catch (error) {
    // The compiler reports on standard output, which Node leaves out of the message.
    error.message += error.stdout ?? '';
    throw error;
  }
}
