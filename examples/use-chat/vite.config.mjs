export default {
  // `holdline dev` allows no other origin, so the page reaches it through its own.
  server: { proxy: { '/v1': process.env.HOLDLINE_URL ?? 'http://127.0.0.1:3000' } },
  // In Holdline's checkout these are not under node_modules, so Vite has to be told to convert them from CommonJS.
  optimizeDeps: { include: ['holdline/ai-sdk', 'holdline/fetch'] },
};
