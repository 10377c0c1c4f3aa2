// A bot's folder as one zip, since an upload is one file.

import { ApiError } from "./api.js";

// As in platforms/paths.py: nothing else in the folder leaves the browser.
const ENDING = new RegExp(String.raw`\.(?:json|ya?ml|csv|zip)$`, "i");
const ASIDE = new RegExp(String.raw`(?:^|/)(?:\.[^/.]|(?:__MACOSX|node_modules|site-packages)/|(?:credentials|endpoints)[^/]*\.ya?ml$|credentials\.json$)`);
const [MAX_FILES, MAX_BYTES] = [0xffff, 2 ** 29];
const [VERSION, UTF8_NAMES, FIRST_DAY] = [20, 0x800, 0x21];

const CRC = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});
const crc32 = (bytes) => ~bytes.reduce((crc, byte) => CRC[(crc ^ byte) & 255] ^ (crc >>> 8), ~0);
const short = (value) => [value & 255, (value >>> 8) & 255];
const long = (value) => [...short(value), ...short(value >>> 16)];

/** `files` are pairs of a path within the folder and a File. They are stored, not compressed. */
async function zipped(name, files) {
  files = files.filter(([path]) => ENDING.test(path) && !ASIDE.test(path)).sort(([a], [b]) => (a < b ? -1 : 1));
  if (!files.length) throw new ApiError("The folder holds none of a bot’s files: no JSON, YAML, CSV or zip.", 422);
  if (files.length > MAX_FILES || files.reduce((size, [, file]) => size + file.size, 0) > MAX_BYTES) {
    throw new ApiError("The folder holds more than a bot may. Choose the bot’s own folder.", 413);
  }
  const [body, directory] = [[], []];
  let offset = 0;
  for (const [path, file] of files) {
    const encoded = new TextEncoder().encode(path);
    const sizes = [crc32(new Uint8Array(await file.arrayBuffer())), file.size, file.size].flatMap(long);
    const details = [...[VERSION, UTF8_NAMES, 0, 0, FIRST_DAY].flatMap(short), ...sizes, ...long(encoded.length)];
    const header = Uint8Array.of(...long(0x04034b50), ...details, ...encoded);
    directory.push(Uint8Array.of(...long(0x02014b50), ...short(VERSION), ...details, ...Array(10).fill(0), ...long(offset), ...encoded));
    body.push(header, file);
    offset += header.length + file.size;
  }
  const counts = [0, 0, files.length, files.length].flatMap(short);
  const end = Uint8Array.of(...long(0x06054b50), ...counts, ...long(new Blob(directory).size), ...long(offset), 0, 0);
  return new File([...body, ...directory, end], name);
}

/** The files of an <input webkitdirectory>. */
export function chosenFolder(files) {
  const [name] = files[0].webkitRelativePath.split("/");
  return zipped(name, files.map((file) => [file.webkitRelativePath.slice(name.length + 1), file]));
}

export async function droppedFolder(entry) {
  return zipped(entry.name, await Array.fromAsync(filesIn(entry, "")));
}

async function* filesIn(folder, prefix) {
  const reader = folder.createReader();
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const entry of batch) {
      if (entry.isFile) yield [prefix + entry.name, await new Promise((...settle) => entry.file(...settle))];
      else if (!ASIDE.test(`${entry.name}/`)) yield* filesIn(entry, `${prefix}${entry.name}/`);
    }
  }
}
