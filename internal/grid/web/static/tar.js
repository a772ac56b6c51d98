// Packs input files as the tar archive that the hub takes.

const block = 512;
const encoder = new TextEncoder();

/** @param {string} type @param {number} mode @param {number} modified @param {Blob} content @returns {BlobPart[]} */
function entry(type, mode, modified, content) {
  const header = new Uint8Array(block);
  /** @param {number} offset @param {string} text */
  const put = (offset, text) => header.set(encoder.encode(text), offset);
  put(0, "input");
  put(100, mode.toString(8).padStart(7, "0"));
  put(124, content.size.toString(8).padStart(11, "0"));
  put(136, Math.max(Math.floor(modified / 1000), 0).toString(8).padStart(11, "0"));
  put(148, " ".repeat(8)); // the checksum counts itself as blanks
  put(156, type);
  put(257, "ustar\x0000");
  put(148, header.reduce((sum, byte) => sum + byte, 0).toString(8).padStart(6, "0") + "\0");
  return [header, content, new Uint8Array((block - (content.size % block)) % block)];
}

/** A PAX record holds a name of any length and script. It starts with its own length. @param {string} name */
function pathRecord(name) {
  const record = ` path=${name}\n`;
  const size = encoder.encode(record).length;
  return new Blob([String(size + String(size + String(size).length).length), record]);
}

/** A browser does not tell a file's mode, so scripts and programs are known by how they start. @param {File} file */
const isProgram = async (file) => /^(#!|\x7fELF)/.test(await file.slice(0, 4).text());

/** @param {File[]} files */
export async function pack(files) {
  /** @type {BlobPart[]} */
  const parts = [];
  for (const file of files) {
    parts.push(...entry("x", 0o644, 0, pathRecord(file.name)), ...entry("0", (await isProgram(file)) ? 0o755 : 0o644, file.lastModified, file));
  }
  return new Blob([...parts, new Uint8Array(2 * block)]);
}
