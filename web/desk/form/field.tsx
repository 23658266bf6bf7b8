import { useState } from 'preact/hooks';
import { ChoiceControl, Group, LinkButton, TextControl, type Labelled } from './controls';
import { isRecord, isTyped, labelOf, own, readTyped, typed, type Path } from './edit';
import { blankFor, blankOf, canShow, isMember, resolve, schemaOfValue, shapesOf, tagsOf } from './shape';
import type { Schema, Shape } from './shape';
import { describeValue } from './values';

interface Place {
  root: Schema;
  path: Path;
  value: unknown;
  /** `undefined` leaves the key out. */
  onChange: (value: unknown) => void;
}

type Props<Is = Shape['is']> = Place & {
  shape: Shape & { is: Is };
  hint?: string;
  /** The ways in which it may have no value: `undefined`, `null`, both or neither. Clearing it gives the first. */
  empties: (null | undefined)[];
};

const KINDS = {
  string: 'Text',
  number: 'A number',
  integer: 'A whole number',
  choice: 'A fixed value',
  array: 'A list',
  json: 'JSON',
  null: 'None',
};

/** The control for one value, with those for the values within it. */
export function Field({ schema, isOptional, ...place }: Place & { schema: Schema; isOptional?: boolean }) {
  const { root, value } = place;
  const allowed = shapesOf(schema, root);
  const mayBeNull = value === null || allowed.some(({ is }) => is === 'null');
  const empties = [...(isOptional || value === undefined ? [undefined] : []), ...(mayBeNull ? [null] : [])];
  const shapes = allowed.filter(({ is }) => is !== 'null');
  const props = { ...place, empties, hint: resolve(schema, root).description };

  // What Claude sent is shown even where the schema has no place for it.
  if (value != null && !shapes.some((shape) => canShow(shape, value))) {
    const [only] = shapes;
    if (shapes.length === 1 && only?.is === 'choice') shapes[0] = { ...only, options: [...only.options, value] };
    else shapes.push(...shapesOf(schemaOfValue(value), root));
  }
  if (shapes.length > 1) return <Union {...props} shapes={shapes} />;
  return <Single {...props} shape={shapes[0] ?? { is: 'json' }} />;
}

function Single({ shape, ...props }: Props) {
  const { root, path, value, onChange, empties, hint } = props;
  const label = labelOf(path);
  if (shape.is === 'choice') {
    const options = [...empties, ...shape.options];
    return (
      <ChoiceControl
        {...{ label, hint }}
        options={options.map(describeValue)}
        chosen={options.indexOf(value)}
        onChoose={(index) => onChange(options[index])}
      />
    );
  }

  const emptiers = empties
    .filter((empty) => empty !== value)
    .map((empty) => (
      <LinkButton key={String(empty)} onClick={() => onChange(empty)}>
        {empty === null ? `Set ${label.toLowerCase()} to none` : `Leave ${label.toLowerCase()} out`}
      </LinkButton>
    ));
  if (shape.is !== 'object' && shape.is !== 'array')
    return (
      <Text {...props} shape={shape} label={label}>
        {empties.length > 1 && emptiers}
      </Text>
    );
  return (
    <Group label={value == null ? `${label}: ${describeValue(value).toLowerCase()}` : label} hint={hint}>
      {value == null ? (
        <LinkButton onClick={() => onChange(blankOf(shape, root))}>Add {label.toLowerCase()}</LinkButton>
      ) : shape.is === 'object' ? (
        <Properties {...props} shape={shape} />
      ) : (
        <Items {...props} shape={shape} />
      )}
      {emptiers}
    </Group>
  );
}

function Text({ shape: { is }, value, onChange, empties, label, hint, children }: Props & Labelled) {
  const isNumber = is === 'number' || is === 'integer';
  const reading = isTyped(value) ? readTyped(value) : undefined;
  const written = is === 'string' ? (value as string) : JSON.stringify(value, null, 2);
  function write(text: string): void {
    if (!text && empties.length > 0) onChange(empties[0]);
    else onChange(is === 'string' ? text : typed(isNumber ? is : 'json', text));
  }
  return (
    <TextControl
      {...{ label, hint, isNumber, children }}
      text={value == null ? '' : isTyped(value) ? value.text : written}
      placeholder={value == null ? describeValue(value) : undefined}
      problem={reading && 'problem' in reading ? reading.problem : undefined}
      onInput={write}
    />
  );
}

export function Properties({
  shape: { properties, required },
  root,
  path,
  value,
  onChange,
}: Omit<Props<'object'>, 'empties'>) {
  const record = isRecord(value) ? value : {};
  function change(key: string, next: unknown): void {
    onChange(Object.fromEntries(Object.entries({ ...record, [key]: next }).filter(([, part]) => part !== undefined)));
  }
  return Object.keys({ ...properties, ...record }).map((key) => {
    const schema = own(properties, key) as Schema | undefined;
    return (
      <Field
        key={key}
        root={root}
        path={[...path, key]}
        schema={schema ?? schemaOfValue(record[key])}
        isOptional={schema !== undefined && !required.includes(key)}
        value={own(record, key)}
        onChange={(next) => change(key, next)}
      />
    );
  });
}

function Items({ shape, root, path, value, onChange }: Props<'array'>) {
  const items = value as unknown[];
  return (
    <>
      {items.map((item, index) => (
        <div key={index}>
          <Field
            root={root}
            path={[...path, index]}
            schema={shape.items}
            value={item}
            onChange={(next) => onChange(items.with(index, next))}
          />
          <LinkButton onClick={() => onChange(items.toSpliced(index, 1))}>
            Remove {labelOf([...path, index]).toLowerCase()}
          </LinkButton>
        </div>
      ))}
      <LinkButton onClick={() => onChange([...items, blankFor(shape.items, root)])}>
        Add to {labelOf(path).toLowerCase()}
      </LinkButton>
    </>
  );
}

function Union({ shapes, empties, hint, ...place }: Omit<Props, 'shape'> & { shapes: Shape[] }) {
  const { root, path, value, onChange } = place;
  // A value may fit several members, and then the person's choice stands.
  const [picked, setPicked] = useState(0);
  const candidates = value == null ? [] : [...shapes.slice(picked, picked + 1), ...shapes];
  const shape = candidates.find((one) => isMember(one, value)) ?? candidates.find((one) => canShow(one, value));

  function choose(index: number): void {
    const next = shapes[index - empties.length];
    if (next) setPicked(shapes.indexOf(next));
    onChange(next ? blankOf(next, root) : empties[index]);
  }
  return (
    <>
      <ChoiceControl
        label={`Kind of ${labelOf(path).toLowerCase()}`}
        hint={hint}
        options={[...empties.map(describeValue), ...shapes.map(nameOf)]}
        chosen={shape ? empties.length + shapes.indexOf(shape) : empties.indexOf(value as null | undefined)}
        onChoose={choose}
      />
      {shape && <Single {...place} shape={shape} empties={[]} />}
    </>
  );
}

function nameOf(shape: Shape): string {
  if (shape.is !== 'object') return KINDS[shape.is];
  const tags = tagsOf(shape).map(([, tag]) => describeValue(tag));
  return tags.join(', ') || `With ${Object.keys(shape.properties).join(', ') || 'nothing'}`;
}
