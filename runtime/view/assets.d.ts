/** client/, as build.ts bundles it. */
declare module "#view-assets" {
  export const script: string;
  export const style: string;
}
