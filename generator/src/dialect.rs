//! The language and the arithmetic that all programs of one file share.

/// Starting the compiler and the linker costs as much as several kernels do.
pub const PROGRAMS_PER_FILE: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
    Rust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub language: Language,
    /// No floating-point operation rounds, in any order, so fast-math flags cannot change a result.
    pub exact: bool,
}

impl Dialect {
    /// Files take turns. Most are in C, which compiles fastest.
    pub fn of(seed: u64) -> Dialect {
        let (language, exact) = match seed / PROGRAMS_PER_FILE % 20 {
            1 => (Language::Cpp, false),
            2 | 8 | 15 => (Language::C, true),
            3 | 13 => (Language::Rust, false),
            11 => (Language::Cpp, seed / PROGRAMS_PER_FILE % 40 == 11),
            _ => (Language::C, false),
        };
        Dialect { language, exact }
    }
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Language::C => "C",
            Language::Cpp => "C++",
            Language::Rust => "Rust",
        }
    }

    pub fn file(self) -> &'static str {
        match self {
            Language::C => "kernel.c",
            Language::Cpp => "kernel.cpp",
            Language::Rust => "kernel.rs",
        }
    }
}
