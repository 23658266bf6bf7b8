export default { base: './', build: { outDir: '../dist/web', emptyOutDir: true, assetsInlineLimit: 0 } };
