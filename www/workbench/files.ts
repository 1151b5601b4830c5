// Ways to bring a file. The shell takes drops and pastes anywhere on the page, and gives each file to its tab.
import { html, type TemplateResult } from "lit";

/** Hands files to the shell, as a drop would. */
export const bring = (files: File[]): void =>
  void dispatchEvent(new CustomEvent("bring-files", { detail: files }));

/** A button that opens the file chooser. */
export function filePicker(label: string): TemplateResult {
  const pick = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    const files = [...(input.files ?? [])];
    // So that the same file can be picked again once it has been corrected.
    input.value = "";
    bring(files);
  };
  return html`<label class="picker">${label}<input class="unseen" type="file" multiple @change=${pick} /></label>`;
}

/** Opens the file chooser for one file. A page can't read a file again once it has changed on disk, unless it is chosen again. */
export function chooseFile(onFile = (file: File): unknown => bring([file])): void {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = () => input.files?.[0] && onFile(input.files[0]);
  input.click();
}

/** The box that invites a file. `hint` says which kinds. */
export const dropZone = (label: string, hint: unknown): TemplateResult =>
  html`<div class="drop-zone">
    <p>${filePicker(label)} or drop or paste it here</p>
    <p class="small">${hint}</p>
  </div>`;
