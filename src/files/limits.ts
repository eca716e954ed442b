const MB = 1024 * 1024;

export const FILE_LIMITS = {
  /** Of a suite's cases or recorded outputs in JSONL, CSV or TSV, which pass through to a spool. */
  spooledBytes: 8192 * MB,
  /** Of the cases or outputs of one chunk, which are stored as one text. Node has none longer than 512 MB. */
  blobBytes: 500 * MB,
  /** Of any other JSONL, CSV or TSV, whose rows may all be held, and of all that a workbook unpacks to. */
  fileBytes: 512 * MB,
  /** Of a file that is held whole: JSON, YAML, a script, a packed workbook. */
  wholeBytes: 128 * MB,
  /** A parsed value takes far more memory than its text does. */
  jsonValues: 2_000_000,
  /** Of a YAML document, or of each stretch of a top-level list, counted by lines, commas and brackets. */
  yamlValues: 1_000_000,
  columns: 1000,
  lineBytes: 16 * MB,
  nesting: 64,
} as const;

export const megabytes = (bytes: number): string => `${bytes / MB} MB`;
export const TOO_DEEP = `Lists and objects are nested more than ${FILE_LIMITS.nesting} deep. Flatten them.`;
export const TOO_MANY = `This JSON holds more than ${FILE_LIMITS.jsonValues} values.`;
export const TOO_LONG = `This row is longer than ${megabytes(FILE_LIMITS.lineBytes)}. Shorten it, or look for a missing quote or line break.`;
