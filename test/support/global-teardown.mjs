export default function globalTeardown() {
  globalThis.postgres?.stop();
}
