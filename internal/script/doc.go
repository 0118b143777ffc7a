// Package script runs an app's Starlark: the expressions that are its rules, and
// the functions that are its commands.
//
// The outcome and the cost of a run depend only on its text and its input. Every
// run has a budget of steps, and whatever takes time or memory in proportion to
// a value is paid for in steps first. Runs share nothing that can change, so any
// number may go on at once.
//
// The interpreter counts only instructions. So the syntax tree is rewritten to
// send operators and methods through this package, which also supplies the
// built-in functions and the dict type.
package script
