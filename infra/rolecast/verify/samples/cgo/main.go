package main

// const char *greeting(void);
import "C"

import "fmt"

func main() { fmt.Println(C.GoString(C.greeting())) }
