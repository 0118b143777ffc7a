// Package manual keeps the Markdown true. Every link must lead somewhere, and
// with the build tag "manual", the README's and the tutorial's code blocks are
// run as a reader would run them, from the root of a checkout:
//
//   - "sh" is typed into the reader's shell, and must succeed. If a "json" block
//     comes next, the output must end with it.
//   - "console" has commands after "$ ", each with exactly its standard output.
//   - "sh cluster" starts synod dev in a second terminal, and stops the one before.
//   - A block after "Save this as `PATH`:" is written to that file.
//
// Any other block fails the test. Only these things differ from the page: ~/ and
// /path/to/synod are temporary folders, free ports stand for 7400 to 7402, and
// the one archive that is built is this machine's.
package manual
