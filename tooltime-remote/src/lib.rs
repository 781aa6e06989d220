//! Remote Export.
