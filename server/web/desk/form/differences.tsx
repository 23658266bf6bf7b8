import { describeValue } from './describe';
import { differences, labelOf } from './edit';

/** Nothing, if the two are the same. */
export function Differences({ title, before, after }: { title: string; before: unknown; after: unknown }) {
  const found = differences(before, after);
  if (found.length === 0) return null;
  return (
    <div class="differences">
      <strong>{title}</strong>
      {found.map(({ path, ...values }) => {
        const [was, is] = tellApart(values.before, values.after);
        return (
          <p key={JSON.stringify(path)}>
            {path.length > 0 && `${labelOf(path)}: `}
            <del dir="auto">{was}</del> → <ins dir="auto">{is}</ins>
          </p>
        );
      })}
    </div>
  );
}

/** In words, unless they would read the same, as 5 and "5" do. */
function tellApart(...values: [unknown, unknown]): string[] {
  const words = values.map(describeValue);
  return words[0] === words[1] ? values.map((value) => JSON.stringify(value ?? null)) : words;
}
