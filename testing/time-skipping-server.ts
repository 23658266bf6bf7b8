import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder, ifExists, obtain, run, sdkDownload } from '../worker/programs';

const VERSION = '1.38.0';

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>holdline</groupId><artifactId>test-server</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>io.temporal</groupId><artifactId>temporal-test-server</artifactId><version>${VERSION}</version>
  </dependency><dependency>
    <groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><version>1.7.36</version>
  </dependency></dependencies>
</project>`;

// It takes its port as the first argument, as the binary that the SDK downloads does.
const LAUNCHER = `#!/bin/sh
exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$(dirname "$0")/lib/*" io.temporal.testserver.TestServer "$@"
`;

/** Temporal's time-skipping server: the SDK's download, or where that is blocked, its build on Maven Central. */
export function timeSkippingServer(): Promise<string | undefined> {
  const folder = cacheFolder(`test-server-${VERSION}`);
  const launcher = join(folder, 'test-server');
  return obtain([
    sdkDownload('createTimeSkipping'),
    {
      find: () => ifExists(launcher),
      async fetch() {
        writeFileSync(join(folder, 'pom.xml'), POM);
        await run('mvn', ['-q', '-B', 'dependency:copy-dependencies', '-DoutputDirectory=lib'], { cwd: folder });
        writeFileSync(`${launcher}.${process.pid}`, LAUNCHER, { mode: 0o755 });
        renameSync(`${launcher}.${process.pid}`, launcher);
      },
    },
  ]);
}
