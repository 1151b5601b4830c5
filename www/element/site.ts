// Where this copy of the site is.

declare const __VERSION__: string;

export const VERSION = __VERSION__;

/** The address of a file of the site. Both built scripts and their sources lie one folder below its root. */
export const siteUrl = (path: string): string => new URL(`../${path}`, String(import.meta.url)).href;

/** The address of a file in the copy of the site that is kept for this version, and never changes. */
export const pinnedUrl = (path: string): string =>
  siteUrl(siteUrl("").endsWith(`/v${VERSION}/`) ? path : `v${VERSION}/${path}`);
