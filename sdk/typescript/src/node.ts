export { fileStore } from "./store/file.js";
