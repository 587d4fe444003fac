// Calls a source's own main(), which has been renamed.
#undef main

void main() {
    escherly_begin();
    escherly_main();
}
