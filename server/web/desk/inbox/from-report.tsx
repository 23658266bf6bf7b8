import { inWords } from '../../format';
import { FIGURE_NAMES } from '../../report/figure-names';
import { ANY_FIGURE, FIRST_PAGE, linkTo, type Address } from '../address';

/** Says that the list holds only what one figure of the report counts. */
export function FromReport({ address: { figure, tool, since, until } }: { address: Address }) {
  if (!figure) return null;
  return (
    <p class="warning">
      From the report: {FIGURE_NAMES[figure]}
      {tool && ` (${inWords(tool)})`}
      {since && `, begun from ${since}`}
      {until && ` and before ${until}`}. <a href={linkTo({ ...ANY_FIGURE, ...FIRST_PAGE })}>Show all</a>
    </p>
  );
}
