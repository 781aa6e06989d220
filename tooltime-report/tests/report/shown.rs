//! Puts a report together as the program does.

use jiff::tz::TimeZone;
use serde::Serialize;
use tooltime_analysis::advice::{Adviser, Facts, WINDOW};
use tooltime_analysis::{Accumulator, Breakdown, Comparison, Gaps, Report};
use tooltime_core::TaskRecord;
use tooltime_report::{Screen, View, model_safe_text, report_markdown, report_page, report_text};

#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    pub view: View,
    pub gaps: Gaps,
    with_advice: bool,
}

impl Flags {
    pub(crate) fn new(scope: impl Into<String>) -> Self {
        let mut view = View::new(scope);
        view.options.agents = tooltime_agents::profiles();
        Self {
            view,
            ..Self::default()
        }
    }

    pub(crate) fn by(mut self, breakdown: Breakdown) -> Self {
        self.view.options.by.push(breakdown);
        self
    }

    pub(crate) fn details(mut self, details: bool) -> Self {
        self.view.details = details;
        self
    }

    pub(crate) fn project_names(mut self, project_names: bool) -> Self {
        self.view.options.project_names = project_names;
        self
    }

    pub(crate) fn time_zone(mut self, zone: TimeZone) -> Self {
        self.view.options.time_zone = zone;
        self
    }

    pub(crate) fn why_empty(mut self, why: &str) -> Self {
        self.view.why_empty = why.into();
        self
    }

    pub(crate) fn skipped_lines(mut self, count: u64) -> Self {
        self.gaps.skipped_lines = count;
        self
    }

    pub(crate) fn with_advice(self) -> Self {
        Self {
            with_advice: true,
            ..self
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Shown {
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip)]
    pub view: View,
}

impl Shown {
    pub(crate) fn new(records: &[TaskRecord], flags: Flags) -> Self {
        let mut report = Report::of(records, &flags.view.options, &flags.gaps);
        if flags.with_advice {
            let mut adviser = Adviser::new(&flags.view.options, Some(WINDOW));
            records.iter().for_each(|record| adviser.add(record));
            report.advice = Some(adviser.finish(|_, _| Facts::default()));
        }
        Self {
            report,
            view: flags.view,
        }
    }

    pub(crate) fn text(&self, screen: Screen) -> String {
        report_text(&self.report, &self.view, screen)
    }

    pub(crate) fn markdown(&self) -> String {
        report_markdown(&self.report, &self.view)
    }

    pub(crate) fn model_safe_text(&self) -> String {
        model_safe_text(&self.report)
    }

    pub(crate) fn page(&self, records: &[TaskRecord]) -> String {
        report_page(&self.report, records, &Comparison::of(records), &self.view)
    }
}
