import { Ajv, type Options } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";

// A misspelt keyword would check nothing, so unknown ones are refused. `format` is an annotation, as in the standard.
const OPTIONS: Options = {
  logger: false,
  validateFormats: false,
  ownProperties: true,
  allowMatchingProperties: true,
};

let draft7: Ajv | undefined;
let draft2020: Ajv | undefined;

export const validatorFor = (dialect: string): Ajv =>
  /draft-0\d/.test(dialect) ? (draft7 ??= new Ajv(OPTIONS)) : (draft2020 ??= new Ajv2020(OPTIONS));
