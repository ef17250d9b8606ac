export const compareRecipes = {
  aliasing: "passtrace record -o aliasing -- clang-22 -O2 -fno-strict-aliasing -c poly.c",
  filtered: "passtrace record -o filtered --filter-pass instcombine -- clang-22 -O2 -c poly.c",
  // The same file name as `plain`, with one more function.
  longer: `mkdir more && cd more && cp ../poly.c . && echo 'int extra(void) { return 1; }' >> poly.c &&
    passtrace record -o ../longer -- clang-22 -O2 -c poly.c`,
  whole: `passtrace record -o whole -- opt-22 -disable-output markup.ll \
    -passes='function(instcombine,simplifycfg)'`,
  shapes: "passtrace record -o shapes --decisions -- clang++-22 -O2 -g -c shapes.cpp",
  smallShapes: "passtrace record -o smallShapes -- clang++-22 -Os -g -c shapes.cpp",
};

export const decisionRecipes = {
  linked: `echo 'int far(int); int main(int n, char **v) { return far(n); }' > near.c &&
    echo 'int far(int n) { return n * 3; }' > far.c &&
    passtrace record -o linked --decisions -- \
      clang-22 -O2 -gline-tables-only -flto -fuse-ld=lld near.c far.c`,
  silent: `passtrace record -o silent --decisions -- opt-22 -passes=instcombine -disable-output markup.ll`,
  anonymous: `passtrace record -o candid --decisions -- clang-22 -O2 -g -c poly.c &&
    passtrace anonymize candid -o anonymous`,
};
