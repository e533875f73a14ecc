# Autoconf's macros, and the Debian packages that define them.
- {names: 'AX_\w+', packages: autoconf-archive}
- {names: 'LT_\w+ A[CM]_PROG_LIBTOOL AC_LIBTOOL_\w+ AC_DISABLE_STATIC', packages: libtool libltdl-dev}
- {names: 'AM_GNU_GETTEXT\w* AM_ICONV\w* AM_NLS AM_PO_SUBDIRS AC_LIB_\w+', packages: gettext autopoint}
- {names: 'GTK_DOC_\w+', packages: gtk-doc-tools}
- {names: '(IT|AC)_PROG_INTLTOOL', packages: intltool}
- {names: 'XORG_\w+ xorg', packages: xutils-dev}
- {names: 'GOBJECT_INTROSPECTION_\w+', packages: gobject-introspection libgirepository1.0-dev}
- {names: 'GLIB_\w+ AM_GLIB_\w+ AM_PATH_GLIB\w+', packages: libglib2.0-dev}
- {names: 'gl_\w+', packages: gnulib}
# An unexpanded macro of another package leaves these unexpanded too.
- {names: 'AC_MSG_\w+ AC_DEFINE\w* AC_SUBST AS_IF AC_CHECK_\w+', packages: autoconf-archive}
