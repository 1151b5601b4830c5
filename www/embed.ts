// embed.js: defines <belief-cover> on any page.
import "./element/belief-cover.ts";
