import { notSent } from './error';

/** A `File`, as from an input, or bytes with a name. The type is read from the bytes. */
export type FileInput = (Blob & { name: string }) | { name: string; data: Blob | Uint8Array | ArrayBuffer };

export function messageForm(text: string, files: FileInput[]): FormData {
  // A form would turn anything into text.
  if (typeof text !== 'string') throw notSent('text must be a string, which may be empty if there are files');
  const form = new FormData();
  form.set('text', text);
  for (const file of files) {
    const data = 'data' in file ? file.data : file;
    form.append('files', new Blob([data as Blob]), file.name);
  }
  return form;
}
