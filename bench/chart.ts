const COLOURS = {
  holdline: '#1f8a70',
  plain: '#8a8f8d',
  textbook: '#c98a00',
  'ai-sdk': '#c4412f',
  langgraph: '#4363d8',
};
const [WIDTH, HEIGHT] = [340, 220];

/** Storage and latency against turns, as SVG. The vertical axes are logarithmic. */
export function chart(results) {
  const legend = results.map(
    ({ name }, index) =>
      `<text x="${70 + index * 150}" y="320" fill="${COLOURS[name]}" font-weight="bold">— ${name}</text>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 340" font-family="sans-serif" font-size="13">
<rect width="860" height="340" fill="#fff"/>
${panel(70, 'Stored, MB', [0.1, 1, 10, 100, 1_000], results, ({ bytes }) => bytes / 1e6)}
${panel(490, 'Turn, ms', [1, 10, 100, 1_000, 10_000], results, ({ ms }) => ms)}
${legend.join('\n')}
</svg>
`;
}

function panel(left, title, ticks, results, valueOf) {
  const x = (turn) => ((turn / 200) * WIDTH).toFixed(1);
  const y = (value) => (HEIGHT * (1 - Math.log(value / ticks[0]) / Math.log(ticks.at(-1) / ticks[0]))).toFixed(1);
  const parts = [
    `<text y="-14" font-weight="bold">${title}</text>`,
    ...ticks.map(
      (tick) =>
        `<path d="M0 ${y(tick)}H${WIDTH}" stroke="#ddd"/><text x="-8" y="${y(tick)}" dy="4" text-anchor="end">${tick}</text>`,
    ),
    ...[0, 50, 100, 150, 200].map(
      (turn) => `<text x="${x(turn)}" y="${HEIGHT + 20}" text-anchor="middle">${turn || 'turn'}</text>`,
    ),
    ...results.map(({ name, curve }) => {
      const points = curve.filter(valueOf).map((point) => `${x(point.turn)},${y(valueOf(point))}`);
      return `<polyline points="${points.join(' ')}" fill="none" stroke="${COLOURS[name]}" stroke-width="2.5"/>`;
    }),
  ];
  return `<g transform="translate(${left} 45)">\n${parts.join('\n')}\n</g>`;
}
