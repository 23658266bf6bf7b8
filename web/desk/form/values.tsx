import { inWords } from '../../format';
import { differences, isRecord, labelOf } from './edit';
import { tagsOf, type Shape } from './shape';

const KINDS = {
  string: 'Text',
  number: 'A number',
  integer: 'A whole number',
  choice: 'A fixed value',
  array: 'A list',
  json: 'JSON',
  null: 'None',
};

export function describeValue(value: unknown): string {
  if (value === undefined) return 'Left out';
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return typeof value === 'string' && value.trim() ? value : JSON.stringify(value);
}

/** Names a member of a union. */
export function describeShape(shape: Shape): string {
  if (shape.is !== 'object') return KINDS[shape.is];
  const tags = tagsOf(shape).map(([, tag]) => describeValue(tag));
  return tags.join(', ') || `With ${Object.keys(shape.properties).join(', ') || 'nothing'}`;
}

/** A call's input, to read. */
export function Values({ of: value }: { of: unknown }) {
  const entries = isRecord(value) ? Object.entries(value) : [];
  if (entries.length === 0) return <bdi>{describeValue(value)}</bdi>;
  return (
    <dl class="values">
      {entries.map(([key, part]) => (
        <div key={key}>
          <dt>{inWords(key)}</dt>
          <dd>
            <Values of={part} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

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
