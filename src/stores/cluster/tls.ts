/** Each in PEM. Without `ca`, the system's authorities are trusted. */
export interface Tls {
  ca?: string;
  cert?: string;
  key?: string;
}
