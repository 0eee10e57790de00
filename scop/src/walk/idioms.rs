//! What front ends and earlier passes make of plain source, and the way back.

pub mod flang;
pub mod maxima;
pub mod rustc;

use super::*;
