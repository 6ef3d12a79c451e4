// The process that parses large files for `Parser`.
import { type ParseRequest, parseModule } from "./parse.js";

process.on("message", (request: ParseRequest) => process.send?.(parseModule(request, true)));
process.send?.("ready");
