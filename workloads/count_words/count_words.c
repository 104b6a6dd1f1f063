int count_words(const char* text) {
  int words = 0;
  while (*text) {
    while (*text == ' ' || *text == '!' || *text == ',' || *text == '.') ++text;
    words += *text != 0;
    while (*text && *text != ' ' && *text != '!' && *text != ',' && *text != '.') ++text;
  }
  return words;
}
