/** Something that the user has yet to fill in. The page asks for it, and doesn't show it as a fault. */
export class Incomplete extends Error {}
