// Package htmlreport writes report.html for a run, a comparison or a sweep: one file that works
// offline and runs no script. Beside it go its figures as SVG, and its tables as CSV and Markdown.
//
// A report's size does not grow with the number of jobs or sites, and the same results give the same bytes.
package htmlreport
