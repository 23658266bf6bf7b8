const outDir = '../../dist/server/web';

export default {
  base: './',
  builder: {},
  environments: {
    client: { build: { outDir, emptyOutDir: true, assetsInlineLimit: 0 } },
    embed: {
      consumer: 'client',
      build: {
        outDir,
        emptyOutDir: false,
        lib: { entry: 'embed.ts', name: 'Holdline', formats: ['iife'], fileName: () => 'embed.js' },
      },
    },
  },
};
