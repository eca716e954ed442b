import own from "../package.json" with { type: "json" };

export interface BundledPackage {
  name: string;
  version: string;
  /** An SPDX id or expression. */
  license: string;
  /** The folder of the bundle that holds it. */
  outdir: string;
}

const purlOf = ({ name, version }: BundledPackage): string =>
  `pkg:npm/${name.replace("@", "%40")}@${encodeURIComponent(version)}`;

/** In CycloneDX's format. It has no time or serial number, so the same lockfile gives the same bytes. */
export function billOfMaterials(packages: BundledPackage[]): object {
  const byPurl = new Map(packages.map((each) => [purlOf(each), each]));
  const components = [...byPurl]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([purl, { name, version, license }]) => {
      const outdirs = new Set(packages.filter((each) => purlOf(each) === purl).map(({ outdir }) => outdir));
      return {
        type: "library",
        "bom-ref": purl,
        name,
        version,
        purl,
        licenses: [license.includes(" ") ? { expression: license } : { license: { id: license } }],
        properties: [...outdirs].map((value) => ({ name: "bakeoff:bundle", value })),
      };
    });
  return {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    version: 1,
    metadata: { component: { type: "application", "bom-ref": own.name, name: own.name, version: own.version } },
    components,
  };
}
