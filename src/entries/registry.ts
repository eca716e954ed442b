// Each kind of entry. One that none of these selects is a model.
export { recorded } from "./kinds/recorded.ts";
