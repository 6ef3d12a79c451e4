// The process that parses large files for `Parser`.
import { type ParseRequest, parseModule } from "./parse.js";

process.on("message", async (request: ParseRequest) => process.send?.(await parseModule(request, true)));
process.send?.("ready");
