// Ways to bring a file. The shell takes drops and pastes anywhere on the page.
import { html, type TemplateResult } from "lit";

/** A button that opens the file chooser. */
export function filePicker(label: string, onFiles: (...files: File[]) => unknown): TemplateResult {
  const pick = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    const files = [...(input.files ?? [])];
    // So that the same file can be picked again once it has been corrected.
    input.value = "";
    if (files.length > 0) onFiles(...files);
  };
  return html`<label class="picker">${label}<input class="unseen" type="file" multiple @change=${pick} /></label>`;
}

/** The box that invites a file. `hint` says which kinds. */
export const dropZone = (
  label: string,
  hint: unknown,
  onFiles: (...files: File[]) => unknown,
): TemplateResult =>
  html`<div class="drop-zone">
    <p>${filePicker(label, onFiles)} or drop or paste it here</p>
    <p class="small">${hint}</p>
  </div>`;

export const stemOf = (name: string): string => name.replace(/\.[^.]+$/, "");
