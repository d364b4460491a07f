mod limits;
mod tools;
