// Makes the reports that the package and the embedded element hand out.

import type { Report } from "./index";

/** Keeps the part of the engine's report that is promised. */
export function publicReport(full: unknown): Report {
  const { output, diagnostics, remarks, printouts, files, checks, runs, verdicts, reduction } = full as Report;
  const succeeded = diagnostics.every(({ severity }) => severity !== "error");
  return { succeeded, output, diagnostics, remarks, printouts, files, checks, runs, verdicts, reduction };
}

export function failure(message: string, topic = "other"): Report {
  const diagnostics = [{ severity: "error", topic, message }];
  return publicReport({ output: "", diagnostics, remarks: [], printouts: [], files: [], checks: [], runs: [], verdicts: [] });
}

export const openQuotation = (): Report => failure("a quotation mark is not closed", "arguments");
