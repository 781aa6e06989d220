//! How a figure is rounded and written. The rules are data, so that the page's script follows the same ones.

use serde::Serialize;

use crate::format::number;

/// A way to write a figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Notation {
    /// Such as `1,200`.
    Number,
    /// Of milliseconds, such as `3m 05s`.
    Duration,
    /// Such as `12%`.
    Percent,
    /// Such as `174k`.
    Tokens,
}

/// The rules of one [`Notation`].
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Scale {
    /// What a figure is multiplied by first.
    factor: u64,
    /// How exactly nothing is written.
    zero: &'static str,
    /// The first that the figure fits in is used.
    bands: &'static [Band],
}

/// How the figures up to some size are written. 185,000 ms are 185 steps of 1,000, which are 3 times 60 and 5.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Band {
    /// The figure is rounded to a whole number of these, with a half going up.
    step: u64,
    /// It fits if there are fewer steps than this.
    below: Option<u64>,
    /// How many steps make one of the unit.
    steps_in_unit: u64,
    /// `{units}` stands for the whole units, and `{rest}` for the steps left over.
    pattern: &'static str,
    rest_digits: usize,
}

const fn band(step: u64, below: Option<u64>, pattern: &'static str) -> Band {
    Band {
        step,
        below,
        steps_in_unit: 1,
        pattern,
        rest_digits: 0,
    }
}

impl Band {
    const fn with_rest(self, steps_in_unit: u64, rest_digits: usize) -> Self {
        Self {
            steps_in_unit,
            rest_digits,
            ..self
        }
    }
}

static NUMBER: Scale = Scale {
    factor: 1,
    zero: "0",
    bands: &[band(1, None, "{units}")],
};
static DURATION: Scale = Scale {
    factor: 1,
    zero: "0s",
    bands: &[
        band(1, Some(1_000), "{units}ms"),
        band(100, Some(600), "{units}.{rest}s").with_rest(10, 1),
        band(1_000, Some(3_600), "{units}m {rest}s").with_rest(60, 2),
        band(60_000, None, "{units}h {rest}m").with_rest(60, 2),
    ],
};
static PERCENT: Scale = Scale {
    factor: 100,
    zero: "0%",
    bands: &[band(1, Some(1), "<1%"), band(1, None, "{units}%")],
};
static TOKENS: Scale = Scale {
    factor: 1,
    zero: "0",
    bands: &[
        band(1, Some(1_000), "{units}"),
        band(1_000, None, "{units}k"),
    ],
};

impl Notation {
    /// Every one.
    pub const ALL: [Self; 4] = [Self::Number, Self::Duration, Self::Percent, Self::Tokens];

    /// Its rules.
    pub fn scale(self) -> &'static Scale {
        match self {
            Self::Number => &NUMBER,
            Self::Duration => &DURATION,
            Self::Percent => &PERCENT,
            Self::Tokens => &TOKENS,
        }
    }

    /// Writes `value` divided by `per`. A `per` of 0 counts as 1.
    pub fn write(self, value: u64, per: u64) -> String {
        let scale = self.scale();
        let value = u128::from(value) * u128::from(scale.factor);
        for band in scale.bands.iter().filter(|_| value > 0) {
            let step = u128::from(band.step) * u128::from(per.max(1));
            let steps = u64::try_from((2 * value + step) / (2 * step)).unwrap_or(u64::MAX);
            if band.below.is_none_or(|limit| steps < limit) {
                let units = number(steps / band.steps_in_unit);
                let rest = format!("{:01$}", steps % band.steps_in_unit, band.rest_digits);
                let pattern = band.pattern;
                return pattern.replace("{units}", &units).replace("{rest}", &rest);
            }
        }
        scale.zero.into()
    }
}
