const zlib = require("zlib");

require("crypto").createHash("sha256").digest();
console.log(zlib.gunzipSync(zlib.gzipSync("hello")).toString());
